"""Preferences and the catalogue as a participant sees them."""

from datetime import datetime

from pydantic import Field

from pushkeep.catalog.loading import get_catalog
from pushkeep.catalog.models import Channels
from pushkeep.fields import Model
from pushkeep.participants.preferences import (
    DEFAULT_DIGEST_AT,
    DigestPeriod,
    Preferences,
    QuietHours,
    Switches,
)
from pushkeep.settings import settings


class PreferencesView(Model):
    lang: str = Field(description="The choice, else the browser's hint, else the default.")
    max_per_day: int
    channel_email: bool
    email: str | None
    email_confirmed: bool
    confirmation_sent_at: datetime | None = Field(
        description="When this address was last asked to confirm. Null for an unconfirmed "
        "address means that a rate limit, or the lack of a sender, held the request back."
    )
    email_digest: DigestPeriod
    digest_at: str = Field(description="HH:MM in timezone. A weekly digest goes on Mondays.")
    enabled_notification_kinds: list[str]
    kinds: dict[str, Switches] = Field(description="Only the channel switches that were set.")
    timezone: str = Field(description="The choice, else the browser's hint, else UTC.")
    timezone_chosen: bool
    quiet_hours: QuietHours | None
    max_per_day_limit: int = Field(description="The highest max_per_day that is accepted.")
    languages: list[str] = Field(description="The values that lang can take.")


class KindView(Model):
    kind: str
    label: str
    description: str
    cadence: str
    enabled: bool
    editable: bool
    channels: Channels = Field(
        description="The catalogue's defaults under the caller's switches. "
        "Both enabled and channel_email stand above these."
    )


def show(chosen: Preferences) -> PreferencesView:
    catalog = get_catalog()
    switches = chosen.switches(catalog)
    return PreferencesView(
        lang=chosen.language(catalog),
        max_per_day=chosen.daily_limit,
        channel_email=chosen.channel_email,
        email=chosen.email,
        email_confirmed=chosen.email_confirmed,
        confirmation_sent_at=chosen.confirmation_sent_at,
        email_digest=chosen.email_digest or "off",
        digest_at=chosen.digest_at or DEFAULT_DIGEST_AT,
        enabled_notification_kinds=[
            kind for kind in catalog.active_kinds if not chosen.refuses(kind, catalog)
        ],
        kinds={kind: switches[kind] for kind in catalog.refusable_kinds if kind in switches},
        timezone=chosen.timezone,
        timezone_chosen=chosen.has_chosen_zone,
        quiet_hours=chosen.quiet_hours,
        max_per_day_limit=settings().max_per_day_limit,
        languages=catalog.languages,
    )


def show_kinds(chosen: Preferences, lang: str | None) -> list[KindView]:
    catalog = get_catalog()
    language = catalog.language(lang) or chosen.language(catalog)
    return [
        KindView(
            kind=name,
            label=catalog.resolve(kind.label, language),
            description=catalog.resolve(kind.description, language),
            cadence=catalog.resolve(kind.cadence, language),
            enabled=not chosen.refuses(name, catalog),
            editable=kind.editable,
            channels=chosen.channels(name, catalog),
        )
        for name, kind in catalog.active_kinds.items()
    ]
