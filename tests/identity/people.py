"""Participants as plain values, for the tables that test the rules."""

from datetime import UTC, datetime, timedelta

from pushkeep.auth.caller import Caller
from pushkeep.participants.identity import Identity
from pushkeep.participants.models import Closure, Participant

NOW = datetime(2030, 1, 15, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)

ERASING = Closure(at=NOW - HOUR, until=NOW + 720 * HOUR)
ERASED = ERASING.model_copy(update={"erased_at": NOW - HOUR})

MINE = {"linked_to": "me", "claimed_by": "me"}
THEIRS = {"linked_to": "other", "claimed_by": "other"}
TAKEN_FROM_ME = {"linked_to": "other", "claimed_by": "me"}
TAKEN_BY_ME = {"linked_to": "me", "claimed_by": "other"}


def me(**fields):
    return Participant(ref="me", **fields)


def name(ref="name", **fields):
    return Participant(ref=ref, **fields)


def identity(subject, alias=None, issued_at=NOW):
    caller = Caller("my id", alias and "my name", None, frozenset(), issued_at.timestamp(), None)
    return Identity(caller, subject, alias, NOW)
