"""Asking an address to confirm, at a rate that cannot be used to flood a stranger."""

from datetime import datetime, timedelta

from pushkeep import clock, mailboxes
from pushkeep.jobs import due
from pushkeep.jobs.models import Job, Task
from pushkeep.participants.models import CONFIRMATION_WINDOW, Participant
from pushkeep.settings import settings
from pushkeep.table import writes
from pushkeep.table.items import Key, partition, ttl

DAY = timedelta(days=1)
RESEND_AFTER = timedelta(minutes=10)
PER_PARTICIPANT_PER_DAY = 5


def job(ref: str) -> Job:
    return Job(task=Task.CONFIRM_EMAIL, id=ref)


def is_within_limits(participant: Participant, now: datetime) -> bool:
    last = participant.preferences.confirmation_sent_at if participant.preferences else None
    is_too_soon = last is not None and now < last + RESEND_AFTER
    return not is_too_soon and len(participant.confirmations(now)) < PER_PARTICIPANT_PER_DAY


def request(participant: Participant) -> list[writes.Write]:
    """Writes to make together with `participant`, which this changes. Empty if no mail is due."""
    preferences = participant.preferences
    if preferences is None or preferences.email is None or preferences.email_confirmed:
        return []
    now = clock.now()
    if not settings().email_sender or not is_within_limits(participant, now):
        return []
    address = preferences.email
    if (counted := mailboxes.count_confirmation(address)) is None:
        return []
    recent = [each for each in preferences.recent_confirmations if now < each + CONFIRMATION_WINDOW]
    preferences.recent_confirmations = [*recent, now]
    preferences.confirmation_sent_at = now
    ref = participant.ref
    work = {"address": mailboxes.fingerprint(address), "attempts": 0, "ttl": ttl(now + DAY)}
    return [counted, writes.put(key(ref), {**work, **due.at_once(job(ref))})]


def key(ref: str) -> Key:
    return Key(partition(ref), "confirmation")
