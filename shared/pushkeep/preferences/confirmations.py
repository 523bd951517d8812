"""Asking an address to confirm, at a rate that cannot be used to flood a stranger."""

from datetime import timedelta

from pushkeep import clock, mailboxes
from pushkeep.jobs import due
from pushkeep.jobs.models import Job, Task
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings
from pushkeep.table import writes
from pushkeep.table.items import Key, partition, ttl

DAY = timedelta(days=1)
RESEND_AFTER = timedelta(minutes=10)
PER_PARTICIPANT_PER_DAY = 5


def job(ref: str) -> Job:
    return Job(task=Task.CONFIRM_EMAIL, id=ref)


def request(ref: str, preferences: Preferences) -> list[writes.Write]:
    """Writes to make together with `preferences`, which this changes. Empty if no mail is due."""
    now, address, last = clock.now(), preferences.email, preferences.confirmation_sent_at
    if address is None or preferences.email_confirmed or not settings().email_sender:
        return []
    recent = [moment for moment in preferences.recent_confirmations if moment > now - DAY]
    if len(recent) >= PER_PARTICIPANT_PER_DAY or (last and now < last + RESEND_AFTER):
        return []
    if (counted := mailboxes.count_confirmation(address)) is None:
        return []
    preferences.confirmation_sent_at, preferences.recent_confirmations = now, [*recent, now]
    work = {"address": mailboxes.fingerprint(address), "attempts": 0, "ttl": ttl(now + DAY)}
    return [counted, writes.put(key(ref), {**work, **due.at_once(job(ref))})]


def key(ref: str) -> Key:
    return Key(partition(ref), "confirmation")
