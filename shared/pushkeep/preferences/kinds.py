"""Choices about kinds: refusals, and a switch for each channel.

A change touches only the kinds that can be refused now. What was chosen for another lies dormant,
and applies again if that kind returns.
"""

from collections.abc import Iterable, Mapping

from pydantic import Field

from pushkeep.catalog.models import Catalog, ChannelName
from pushkeep.errors import invalid
from pushkeep.fields import Model
from pushkeep.participants.preferences import Preferences, Switches

_CHANNELS: tuple[ChannelName, ...] = ("push", "email")


class KindChange(Model):
    """An absent switch is left alone. Null restores its default."""

    push: bool | None = None
    email: bool | None = None
    enabled: bool | None = Field(
        default=None, description="False refuses the kind. It shows in enabled_notification_kinds."
    )


_RESTORE_ALL = KindChange.model_construct(push=None, email=None, enabled=None)


def enable_only(preferences: Preferences, names: Iterable[str], catalog: Catalog) -> None:
    """An unlisted name is ignored even under strict_kinds: a page may predate the catalogue."""
    place = ["body", "enabled_notification_kinds"]
    wanted = {catalog.requested_kind(name, place) for name in set(names)}
    for kind in catalog.refusable_kinds:
        _set_enabled(preferences, kind, kind in wanted, catalog)


def merge(
    preferences: Preferences, changes: Mapping[str, KindChange | None], catalog: Catalog
) -> None:
    """None for a kind restores its switches and enables it."""
    for name, change in changes.items():
        kind = catalog.requested_kind(name, ["body", "kinds", name])
        if kind is not None and kind in catalog.refusable_kinds:
            _change_one(preferences, kind, change or _RESTORE_ALL, catalog)


def stop_email(preferences: Preferences, kind: str, catalog: Catalog) -> None:
    _change_one(preferences, kind, KindChange(email=False), catalog)


def clear_switches(preferences: Preferences, catalog: Catalog) -> None:
    for kind in catalog.refusable_kinds:
        _set_switches(preferences, kind, {}, catalog)


def with_refusals_of(other: Preferences, own: Preferences | None) -> Preferences | None:
    """Adds the kinds that `other` refuses, or wants no push for. It turns nothing on."""
    no_push = [kind for kind, chosen in (other.kinds or {}).items() if chosen.get("push") is False]
    if not (other.refused_kinds or no_push):
        return own
    merged = (own or Preferences()).model_copy(deep=True)
    merged.refused_kinds = list(dict.fromkeys([*merged.refused_kinds, *other.refused_kinds]))
    switches = merged.kinds or {}
    for kind in no_push:
        switches.setdefault(kind, {})["push"] = False
    merged.kinds = switches or None
    return merged


def check_can_be_chosen(names: Iterable[str], catalog: Catalog) -> None:
    """Refuses the names that `merge` would ignore."""
    for name in names:
        place = ["body", "kinds", name]
        kind = catalog.requested_kind(name, place)
        if kind is None:
            raise invalid(place, "is not a kind in the catalogue", "unknown_kind")
        if not catalog.kinds[kind].editable:
            message = "has no switches: the catalogue gives it editable: false"
            raise invalid(place, message, "kind_not_editable")
        if not catalog.kinds[kind].active:
            message = "has no switches for now: the catalogue gives it active: false"
            raise invalid(place, message, "kind_not_active")


def _change_one(preferences: Preferences, kind: str, change: KindChange, catalog: Catalog) -> None:
    given = change.model_fields_set
    if "enabled" in given:
        _set_enabled(preferences, kind, change.enabled is not False, catalog)
    stored = preferences.switches(catalog).get(kind, {})
    switches: Switches = {}
    for channel in _CHANNELS:
        is_on = getattr(change, channel) if channel in given else stored.get(channel)
        if is_on is not None:
            switches[channel] = is_on
    _set_switches(preferences, kind, switches, catalog)


def _set_enabled(preferences: Preferences, kind: str, enabled: bool, catalog: Catalog) -> None:
    if enabled:
        refused = preferences.refused_kinds
        preferences.refused_kinds = [each for each in refused if catalog.kind_named(each) != kind]
    elif not preferences.refuses(kind, catalog):
        preferences.refused_kinds = [*preferences.refused_kinds, kind]


def _set_switches(
    preferences: Preferences, kind: str, switches: Switches, catalog: Catalog
) -> None:
    """Also drops the kinds that have left the catalogue, whose size thus bounds what is stored."""
    by_kind = {**preferences.switches(catalog), kind: switches}
    preferences.kinds = {name: chosen for name, chosen in by_kind.items() if chosen} or None
