"""Keeping a host that has stopped answering out of the queue of broadcast pages.

A page waits for all its answers, so one such host would add a timeout to every page. After one
timeout, this container leaves that host's first attempts to the retry queue, which makes them at
once. Nothing is held back, so a false alarm costs only the detour.
"""

from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.runtime import per_container

OPEN_FOR = timedelta(minutes=5)


def trip(host: str) -> None:
    _open_until()[host] = clock.now() + OPEN_FOR


def is_open(host: str, now: datetime) -> bool:
    return now < _open_until().get(host, clock.EPOCH)


@per_container
def _open_until() -> dict[str, datetime]:
    return {}
