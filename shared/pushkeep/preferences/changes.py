"""A request to change preferences, and what it does to those stored."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from pushkeep.catalog.models import Catalog
from pushkeep.errors import invalid
from pushkeep.fields import Model
from pushkeep.participants.preferences import Preferences, QuietHours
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


def _refusals(enabled: list[str], stored: Preferences, catalog: Catalog) -> list[str]:
    """An unlisted name is ignored even under strict_kinds: a page may predate the catalogue."""
    place = ["body", "enabled_notification_kinds"]
    wanted = {catalog.requested_kind(name, place) for name in set(enabled)}
    refusable = catalog.refusable_kinds
    # Keep the refusal of an inactive kind, so that it applies again if the kind returns.
    dormant = [kind for kind in stored.refused_kinds if catalog.kind_named(kind) not in refusable]
    return dormant + [kind for kind in refusable if kind not in wanted]


Email = Annotated[str, StringConstraints(max_length=320), AfterValidator(_check_email)]


class PreferencesChange(Model):
    """An absent field stays as it is. Null clears email, timezone and quiet_hours."""

    max_per_day: Annotated[int, Field(ge=1), AfterValidator(_check_daily_limit)]
    lang: str | None = Field(default=None, description="An unsupported language is ignored.")
    enabled_notification_kinds: list[str] | None = None
    channel_email: bool | None = None
    email: Email | None = None
    timezone: Annotated[str, AfterValidator(_check_zone)] | None = None
    quiet_hours: QuietHours | None = None

    def applied_to(self, stored: Preferences | None, catalog: Catalog) -> Preferences:
        new = stored.model_copy() if stored else Preferences()
        given = self.model_fields_set
        new.max_per_day = self.max_per_day
        new.lang = catalog.language(self.lang) or new.lang
        if self.enabled_notification_kinds is not None:
            new.refused_kinds = _refusals(self.enabled_notification_kinds, new, catalog)
        if "timezone" in given:
            new.timezone = self.timezone or "UTC"
        if "quiet_hours" in given:
            new.quiet_hours = self.quiet_hours
        if "email" in given:
            if (self.email or "").lower() != (new.email or "").lower():
                new.email_proven = False
                new.confirmation_sent_at = None
            new.email = self.email or None
        if self.channel_email is not None:
            new.channel_email = self.channel_email
        if new.channel_email and not new.email:
            message = "the email channel needs an address; give one, or set channel_email to false"
            raise invalid(["body", "email"], message, "missing")
        return new


class _ClosedQuietHours(QuietHours):
    model_config = ConfigDict(extra="forbid")


class OperatorPreferencesChange(PreferencesChange):
    """An absent field stays as it is. Null clears email, timezone and quiet_hours."""

    model_config = ConfigDict(extra="forbid")

    quiet_hours: _ClosedQuietHours | None = None
