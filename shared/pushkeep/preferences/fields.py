"""The types of the fields in a request to change preferences."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints

from pushkeep.settings import settings


def _check_daily_limit(limit: int) -> int:
    if limit > (ceiling := settings().max_per_day_limit):
        raise ValueError(f"must be from 1 to {ceiling}")
    return limit


def _check_email(address: str) -> str:
    if not address.strip():
        return ""
    # Imported here: it is slow to load, and most changes carry no address.
    from email_validator import EmailNotValidError, validate_email

    try:
        # SES takes only ASCII. test_environment admits .test and turns the DNS look-up off.
        parsed = validate_email(address.strip(), allow_smtputf8=False, test_environment=True)
    except EmailNotValidError:
        raise ValueError("not an email address such as name@shop.example") from None
    return str(parsed.ascii_email)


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
