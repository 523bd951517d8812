"""Asking delivery to look again at what waits, when quiet hours end sooner or a digest moves."""

from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.jobs import due
from pushkeep.jobs.models import Job, Task
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences.calendar import ends_sooner
from pushkeep.table import writes
from pushkeep.table.items import Item, Key, partition, ttl

_LIFETIME = timedelta(days=1)  # no quiet hours last longer


def key(ref: str) -> Key:
    return Key(partition(ref), "replan")


def job(ref: str) -> Job:
    return Job(task=Task.REPLAN, id=ref)


def request(ref: str, old: Preferences | None, new: Preferences) -> list[writes.Write]:
    """The write to make together with the new preferences, if one is needed."""
    now = clock.now()
    old = old or Preferences()
    if not (ends_sooner(old, new, now) or _moves_the_digest(old, new)):
        return []
    work = due.at_once(job(ref), head_start=timedelta())
    return [writes.put(key(ref), {"at": now, "ttl": ttl(now + _LIFETIME), **work})]


def changed_at(item: Item) -> datetime:
    return clock.from_millis(item["at"])


def _moves_the_digest(old: Preferences, new: Preferences) -> bool:
    fields = {"channel_email", "email_digest", "digest_at", "timezone"}
    return new.wants_digest and old.model_dump(include=fields) != new.model_dump(include=fields)
