"""Notification ids. One sorts by time and names its owner's partition, so it needs no index."""

import re
import secrets
from datetime import datetime
from typing import NamedTuple

from pushkeep import clock

_ID = re.compile(r"ntf_([0-9a-f]{24})([0-9a-f]{24})")


class NotificationId(NamedTuple):
    position: str
    ref: str

    def __str__(self) -> str:
        return f"ntf_{self.position}{self.ref}"


def parse(text: str) -> NotificationId | None:
    match = _ID.fullmatch(text)
    return NotificationId(match[1], match[2]) if match else None


def new_position(moment: datetime, seed: str | None = None) -> str:
    """Random within its millisecond, unless a hexadecimal `seed` fixes it."""
    return f"{clock.to_millis(moment):012x}{(seed or secrets.token_hex(6))[:12]}"


def position_before(moment: datetime) -> str:
    """Sorts below every position from `moment` on, and above all earlier ones."""
    return f"{clock.to_millis(moment):012x}"


def position_after(moment: datetime) -> str:
    """Sorts above every position up to and including `moment`, and below all later ones."""
    return position_before(moment + clock.MILLISECOND)


def time_of(position: str) -> datetime:
    return clock.from_millis(int(position[:12], 16))
