"""The one place that time comes from."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)

source: Callable[[], float] = time.time


def now() -> datetime:
    """In whole milliseconds, so that a time survives storage and a JavaScript Date unchanged."""
    return from_millis(int(source() * 1000))


def outside_now() -> float:
    """Epoch seconds for tokens that another party checks against its own clock."""
    return time.time()


def to_millis(moment: datetime) -> int:
    return (moment - EPOCH) // MILLISECOND


def from_millis(millis: int) -> datetime:
    return EPOCH + millis * MILLISECOND


def next_midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)


def seconds_between(start: datetime, end: datetime) -> int:
    """Rounded up, as Retry-After needs it."""
    return math.ceil((end - start).total_seconds())


class Budget:
    """How long a loop may go on before it must leave the rest to a later invocation."""

    def __init__(self, seconds: float) -> None:
        self._end = now() + timedelta(seconds=seconds)

    @property
    def spent(self) -> bool:
        return now() >= self._end
