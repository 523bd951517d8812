"""An operator's requests: they refuse unknown fields, and can vouch for an address."""

from collections.abc import Mapping

from pydantic import ConfigDict, Field

from pushkeep.fields import ClosedModel
from pushkeep.participants.preferences import QuietHours
from pushkeep.preferences.changes import PreferencesChange, PreferencesPatch, QuietHoursPatch
from pushkeep.preferences.kinds import KindChange


class _ClosedQuietHours(QuietHours):
    model_config = ConfigDict(extra="forbid")


class _ClosedQuietHoursPatch(QuietHoursPatch):
    model_config = ConfigDict(extra="forbid")


class _ClosedKindChange(KindChange):
    model_config = ConfigDict(extra="forbid")


class _ByOperator(ClosedModel):
    email_verified: bool | None = Field(
        default=None,
        description="True confirms the address, given here or stored, without a mail, and lifts "
        "a bounce block on it. False and null change nothing.",
    )


class OperatorPreferencesChange(PreferencesChange, _ByOperator):
    """As a participant's PUT."""

    quiet_hours: _ClosedQuietHours | None = None
    kinds: Mapping[str, _ClosedKindChange] | None = None


class OperatorPreferencesPatch(PreferencesPatch, _ByOperator):
    """As a participant's PATCH."""

    quiet_hours: _ClosedQuietHoursPatch | None = None
    kinds: Mapping[str, _ClosedKindChange | None] | None = None


OperatorChange = OperatorPreferencesChange | OperatorPreferencesPatch
