"""The checks that a function makes before its first event."""

from collections.abc import Callable, Iterable

from pushkeep.errors import Unavailable
from pushkeep.settings import settings
from pushkeep.telemetry import log_failure

Check = Callable[[], object]


def check(needs: Iterable[Check]) -> None:
    """Raise if a setting is wrong, or if something in `needs` is wrong, missing or denied."""
    settings()
    for need in needs:
        try:
            need()
        except Unavailable as error:
            # An outage is no reason not to start: the first event will ask again.
            log_failure("A start check could not run", error)
