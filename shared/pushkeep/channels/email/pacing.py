"""Keeping mail within the SES account's rate and daily quota.

A broadcast's mail goes if the present second has room. The rest book a time, wait for it in the
due index, and then ask again, so a queue that has fallen behind causes no burst. A single mail
goes at once, in the share that broadcasts leave, and is paced only after SES has turned it away.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.channels.answers import Answer, postponed
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.email import schedule, ses
from pushkeep.channels.email.emails import Email
from pushkeep.channels.email.schedule import Traffic
from pushkeep.channels.email.ses import Quota
from pushkeep.notifications.log import Reason
from pushkeep.telemetry import log_failure

# Of the rate and of the daily quota. The rest is for single mails and confirmations.
SHARE = 0.9
# Lower, because a queue does not keep time exactly, and a mail should find room when it comes.
BOOKED_SHARE = 0.8
# About what the workers of the paced queue can send.
MAX_BOOKED_PER_SECOND = 100

_MET_A_LIMIT = (Reason.THROTTLED, Reason.QUOTA_EXHAUSTED, Reason.PACED)


def admit(attempts: Sequence[Attempt[Email]]) -> list[Attempt[Email]]:
    """Those that may be sent now. The rest are finished as postponed."""
    groups: dict[tuple[Traffic, datetime], list[Attempt[Email]]] = defaultdict(list)
    for each in attempts:
        if each.notification.broadcast:
            groups[Traffic.BULK, each.deadline].append(each)
        elif each.entry.reason in _MET_A_LIMIT:
            groups[Traffic.SINGLE, each.deadline].append(each)
    for (traffic, deadline), group in groups.items():
        answers = _postponements(len(group), traffic, deadline)
        for attempt, answer in zip(group[len(group) - len(answers) :], answers, strict=True):
            attempt.finish(answer)
    return [each for each in attempts if not each.answer.done()]


def admit_digest(deadline: datetime) -> Answer | None:
    """None if it may be sent now. Digests fall due in their thousands, so they are bulk."""
    return next(iter(_postponements(1, Traffic.BULK, deadline)), None)


def limit_per_second(quota: Quota) -> int:
    return max(1, math.floor(quota.per_second * SHARE))


def booking_interval(quota: Quota) -> timedelta:
    per_second = min(quota.per_second * BOOKED_SHARE, MAX_BOOKED_PER_SECOND)
    return timedelta(milliseconds=math.ceil(1000 / per_second))


def _postponements(wanted: int, traffic: Traffic, deadline: datetime) -> list[Answer]:
    """One for each of the mails that cannot go now."""
    try:
        return _book_excess(wanted, traffic, deadline)
    except Exception as error:
        # Sending unpaced loses nothing, since a throttle counts as no attempt.
        log_failure("Could not pace mail", error)
        return []


def _book_excess(wanted: int, traffic: Traffic, deadline: datetime) -> list[Answer]:
    quota = ses.quota()
    now = clock.now()
    if traffic is Traffic.BULK and quota.sent_in_24_hours >= quota.per_24_hours * SHARE:
        excess = wanted
        reason = Reason.QUOTA_EXHAUSTED
        earliest = now + ses.QUOTA_PAUSE
    else:
        excess = wanted - schedule.take(traffic, wanted, limit_per_second(quota), now)
        reason = Reason.PACED
        earliest = now + timedelta(seconds=1)
    if not excess:
        return []
    interval = booking_interval(quota)
    start = schedule.book(traffic, interval * excess, earliest, deadline)
    return [postponed(reason, start + number * interval) for number in range(excess)]
