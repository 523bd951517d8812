"""Keeping mail within the SES account's rate and daily quota.

A broadcast's mail books a time, and waits for it in the due index. A single mail goes at once, in
the share that broadcasts leave free, and books a time only after SES has turned it away.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.channels.answers import postponed
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.email import schedule, ses
from pushkeep.channels.email.emails import Email
from pushkeep.channels.email.ses import Quota
from pushkeep.notifications.log import Delivery, Reason
from pushkeep.telemetry import log_failure

# The rest is for mail that books nothing, and for the queue's unevenness.
SHARE_OF_RATE = 0.8
BULK_SHARE_OF_DAY = 0.9
# About what the workers of the paced queue can send. Booking faster would only make mail late.
MAX_PER_SECOND = 100
# SES counts by the second, so what is booked within the next one goes now.
BURST = timedelta(seconds=1)
# Later than this, as after quiet hours or an outage, a mail books again: all would go at once.
BOOKING_LASTS = timedelta(minutes=5)


def admit(attempts: Sequence[Attempt[Email]]) -> list[Attempt[Email]]:
    """Those that may be sent now. The rest are finished as postponed."""
    groups: dict[tuple[bool, datetime], list[Attempt[Email]]] = defaultdict(list)
    for each in attempts:
        groups[each.notification.broadcast is not None, each.notification.deliver_by].append(each)
    for (is_bulk, deadline), group in groups.items():
        try:
            _postpone_excess(group, deadline, is_bulk=is_bulk)
        except Exception as error:
            # Sending unpaced loses nothing, since a throttle counts as no attempt.
            log_failure("Could not pace mail", error)
    return [each for each in attempts if not each.answer.done()]


def needs_booking(entry: Delivery, now: datetime, *, is_bulk: bool) -> bool:
    if entry.reason is Reason.PACED and entry.retry_at:
        return now > entry.retry_at + BOOKING_LASTS
    return is_bulk or entry.reason in (Reason.THROTTLED, Reason.QUOTA_EXHAUSTED)


def interval(quota: Quota) -> timedelta:
    per_second = min(quota.per_second * SHARE_OF_RATE, MAX_PER_SECOND)
    return timedelta(milliseconds=math.ceil(1000 / per_second))


def is_bulk_share_spent(quota: Quota) -> bool:
    return quota.sent_in_24_hours >= quota.per_24_hours * BULK_SHARE_OF_DAY


def _postpone_excess(group: list[Attempt[Email]], deadline: datetime, *, is_bulk: bool) -> None:
    now = clock.now()
    if unbooked := [each for each in group if needs_booking(each.entry, now, is_bulk=is_bulk)]:
        step = interval(ses.quota())
        key = schedule.BULK if is_bulk else schedule.SINGLE
        start = schedule.book(key, step * len(unbooked), now, deadline)
        for number, attempt in enumerate(unbooked):
            booked = start + number * step
            if booked >= now + BURST:
                attempt.finish(postponed(Reason.PACED, booked))
    if is_bulk and is_bulk_share_spent(ses.quota()):
        for attempt in group:
            if not attempt.answer.done():
                attempt.finish(postponed(Reason.QUOTA_EXHAUSTED, now + ses.QUOTA_PAUSE))
