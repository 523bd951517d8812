"""The types of the fields in a request to change preferences."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints

from pushkeep import mailboxes
from pushkeep.settings import settings


def _check_daily_limit(limit: int) -> int:
    if limit > (ceiling := settings().max_per_day_limit):
        raise ValueError(f"must be from 1 to {ceiling}")
    return limit


def _check_email(address: str) -> str:
    if not address.strip():
        return ""
    if (in_ascii := mailboxes.to_ascii(address.strip())) is None:
        raise ValueError("not an email address such as name@shop.example")
    return in_ascii


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _check_zone(name: str) -> str:
    if name.lower() not in _zones():
        raise ValueError("not an IANA time zone such as Europe/Rome")
    return _zones()[name.lower()]


DailyLimit = Annotated[int, Field(ge=1), AfterValidator(_check_daily_limit)]
Email = Annotated[str, StringConstraints(max_length=320), AfterValidator(_check_email)]
Zone = Annotated[str, AfterValidator(_check_zone)]
