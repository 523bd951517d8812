"""Asking delivery to look again at what waits, when quiet hours end sooner or a digest may move."""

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
    if not (new.wants_digest or (old and ends_sooner(old, new, now))):
        return []
    work = due.at_once(job(ref), head_start=timedelta())
    return [writes.put(key(ref), {"at": now, "ttl": ttl(now + _LIFETIME), **work})]


def changed_at(item: Item) -> datetime:
    return clock.from_millis(item["at"])
