"""The stored schedules on which mail books its time, whichever container sends it."""

from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.table import writes
from pushkeep.table.items import FORMAT_VERSION, Key, ttl

# Two, so that no single mail waits behind a broadcast's.
BULK = Key("schedule#email", "bulk")
SINGLE = Key("schedule#email", "single")

_LIFETIME = timedelta(days=60)  # longer than any notification's ttl


def book(schedule: Key, length: timedelta, now: datetime, deadline: datetime) -> datetime:
    """Takes the next free stretch of this length, and gives its start.

    If the schedule is full until `deadline`, it takes nothing and gives that.
    """
    end = ttl(now + _LIFETIME)
    restarted = {"free_at": now + length, "ttl": end, "v": FORMAT_VERSION}
    is_idle = f"{writes.ABSENT} OR #free_at <= :now"
    if writes.try_apply(writes.assign(schedule, restarted, is_idle, now=now)):
        return now
    extend = writes.update(
        schedule,
        "SET #free_at = #free_at + :length, #ttl = :end",
        "#free_at < :deadline",
        length=length // clock.MILLISECOND,
        end=end,
        deadline=deadline,
    )
    try:
        return clock.from_millis(writes.apply_and_read(extend)["free_at"]) - length
    except writes.Unmet:
        return deadline


def clear_bulk() -> None:
    """So that the next broadcast does not wait out the time that a cancelled one had booked.

    Mail that others have booked keeps its time. If the two then exceed the rate, SES throttles
    some, and those book again.
    """
    writes.try_apply(writes.assign(BULK, {"free_at": clock.now()}, writes.PRESENT))
