"""What a push service's response means. No I/O."""

from pushkeep.channels.answers import Answer
from pushkeep.notifications.log import Outcome, Reason


def read(status: int, retry_after: str | None = None, body: bytes = b"") -> Answer:
    if 200 <= status < 300:
        return Answer(Outcome.ACCEPTED, None, status)
    if status in (404, 410):
        return Answer(Outcome.STALE, Reason.GONE, status)
    if status in (406, 429):  # Windows throttles with 406
        return Answer(Outcome.RETRYING, Reason.THROTTLED, status, retry_after)
    if status == 408 or status >= 500:
        return Answer(Outcome.RETRYING, Reason.PROVIDER_ERROR, status, retry_after)
    # Never a reason to drop the subscription: one wrong key would erase every subscriber.
    if status in (401, 403) or b"VapidPkHashMismatch" in body:  # Apple says so with 400
        return Answer(Outcome.REJECTED, Reason.KEY_MISMATCH, status)
    if status == 413 or b"4096" in body:  # FCM names its limit, with 400
        return Answer(Outcome.REJECTED, Reason.TOO_LARGE, status)
    if 300 <= status < 400:
        return Answer(Outcome.REJECTED, Reason.REDIRECTED, status)
    return Answer(Outcome.REJECTED, Reason.REFUSED, status)
