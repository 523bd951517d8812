"""What a provider's answer means, and when to try again."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from pushkeep.notifications.models import Delivery, Outcome

BACKOFF = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800)]
MAX_ATTEMPTS = len(BACKOFF) + 1
# Browsers with different pauses take a turn each, and Lambda cuts a chain of about 16.
MAX_CHAINED_RETRIES = 8

_LONGEST_WAIT_SECONDS = 366 * 86_400


class Answer(NamedTuple):
    outcome: Outcome
    reason: str | None = None
    status: int | None = None
    retry_after: str | None = None


TIMED_OUT = Answer("retrying", "timeout")
UNREACHABLE = Answer("retrying", "network_error")
# Not sent, and not counted as an attempt: a broadcast has left it to its retry queue.
DIVERTED = Answer("retrying", "slow_service")


def of_push_service(status: int, retry_after: str | None = None, body: bytes = b"") -> Answer:
    if 200 <= status < 300:
        return Answer("accepted", None, status)
    if status in (404, 410):
        return Answer("stale", "gone", status)
    if status in (406, 429):  # Windows throttles with 406
        return Answer("retrying", "throttled", status, retry_after)
    if status == 408 or status >= 500:
        return Answer("retrying", "provider_error", status, retry_after)
    # Never a reason to drop the subscription: one wrong key would erase every subscriber.
    if status in (401, 403) or b"VapidPkHashMismatch" in body:  # Apple says so with 400
        return Answer("rejected", "key_mismatch", status)
    if status == 413 or b"4096" in body:  # FCM names its limit, with 400
        return Answer("rejected", "too_large", status)
    return Answer("rejected", "redirected" if 300 <= status < 400 else "refused", status)


def logged(
    before: Delivery, answer: Answer, now: datetime, deadline: datetime, spread: float
) -> Delivery:
    """The log entry after one more attempt. `spread`, from 0 to 1, keeps retries from bunching."""
    if answer == DIVERTED:
        return before.model_copy(update={"reason": answer.reason, "at": now, "retry_at": now})
    entry = Delivery(
        channel=before.channel,
        record_id=before.record_id,
        outcome=answer.outcome,
        reason=answer.reason,
        provider_status=answer.status,
        attempts=before.attempts + 1,
        at=now,
    )
    if answer.outcome != "retrying":
        return entry
    if entry.attempts >= MAX_ATTEMPTS:
        return entry.settled("rejected", "retries_exhausted", now)
    pause = BACKOFF[before.attempts] * (1 - spread / 5)
    entry.retry_at = now + max(pause, _requested_wait(answer.retry_after, now))
    return entry if entry.retry_at < deadline else entry.settled("rejected", "expired", now)


def may_queue_a_retry(log: list[Delivery]) -> bool:
    """If not, the sweep does. A retry adds an attempt, or skips what had one."""
    retries = sum(each.attempts - (each.outcome != "skipped") for each in log if each.attempts)
    return retries < MAX_CHAINED_RETRIES


def _requested_wait(retry_after: str | None, now: datetime) -> timedelta:
    """Retry-After is a number of seconds or a date."""
    text = (retry_after or "").strip()
    try:
        if text.isdecimal():
            return timedelta(seconds=min(int(text), _LONGEST_WAIT_SECONDS))
        date = parsedate_to_datetime(text)
        wait = date.replace(tzinfo=date.tzinfo or UTC) - now
    except (ValueError, OverflowError):
        return timedelta()
    return min(wait, timedelta(seconds=_LONGEST_WAIT_SECONDS))
