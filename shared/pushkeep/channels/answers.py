"""What came of handing something to a provider, in terms that all channels share."""

from datetime import datetime
from typing import NamedTuple

from pushkeep.notifications.log import Outcome, Reason


class Answer(NamedTuple):
    outcome: Outcome
    reason: Reason | None = None
    status: int | None = None
    retry_after: str | None = None  # the provider's header
    postponed_until: datetime | None = None


TIMED_OUT = Answer(Outcome.RETRYING, Reason.TIMEOUT)
UNREACHABLE = Answer(Outcome.RETRYING, Reason.NETWORK_ERROR)


def postponed(reason: Reason, until: datetime, status: int | None = None) -> Answer:
    """Certainly not sent, and through no fault of the target: it counts as no attempt."""
    return Answer(Outcome.RETRYING, reason, status, postponed_until=until)
