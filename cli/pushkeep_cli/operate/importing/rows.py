"""From an entry, as another system wrote it, to a checked row. No error shows a value."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from pushkeep.catalog.loading import get_catalog
from pushkeep.catalog.models import GENERAL
from pushkeep.fields import Label, Model, Name, UserId
from pushkeep.keys.api import api_keys
from pushkeep.subscriptions.messages import Origin, Scope
from pushkeep.subscriptions.models import Consent
from pushkeep.subscriptions.routes import Subscription
from pushkeep_cli.operate.importing.columns import known_as

_IDENTIFIERS = ("user_id", "community_id")
_NULLS = {"", "null", "\\n", "none", "nan", "n/a", "#n/a", "-", "0000-00-00 00:00:00"}
_YES = {"true", "t", "yes", "y", "1", "1.0"}
_NO = {"false", "f", "no", "n", "0", "0.0"}
_LIVE = {"active", "enabled", "subscribed"}
_OVER = {"inactive", "disabled", "unsubscribed", "deleted", "revoked", "expired", "rotating"}
# For each column that can mark an end: the words that do, the words that do not, and a hint.
_MARKS = {
    "active": (_NO | _OVER, _YES | _LIVE, "true or false"),
    "ended": (_YES, _NO, "true or false"),
    # Not 0 or 1: tables number their states either way round.
    "status": (_OVER, _LIVE, "a word such as active or unsubscribed"),
}
_REWRITTEN_NUMBER = re.compile(r"[0-9]+[.,]0+|[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_PLAIN_HEADING = re.compile(r"[\w .-]{1,20}")


class BadRow(Exception):
    pass


class Ended(Exception):
    """The old table itself says that this subscription is over."""


class Row(Model):
    user_id: UserId
    subscription: Subscription
    community_id: Label | None = None
    purpose: Name
    origin: Origin | None = None
    scope: Scope | None = None
    key_version: Name | None = None

    @property
    def consent(self) -> Consent:
        return Consent.model_validate(dict(self))


def parse(fields: list[tuple[str, Any]], default_key_version: str | None) -> Row:
    found: dict[str, Any] = {}
    for name, value in _flattened(fields):
        if name == "ended_at" or (name in _MARKS and _marks_an_end(name, value)):
            raise Ended
        if name not in _MARKS and _tidy(found.setdefault(name, value)) != _tidy(value):
            raise BadRow(f"{name}: two columns give different values")
    # Pushkeep's own export has its identifiers exactly as tokens and senders write them.
    exact = _IDENTIFIERS if {"record_id", "vapid_public_key"} <= found.keys() else ()
    found = {name: value if name in exact else _tidy(value) for name, value in found.items()}
    for name in _IDENTIFIERS:
        if name not in exact and _REWRITTEN_NUMBER.fullmatch(str(found.get(name))):
            raise BadRow(f"{name}: a number that a spreadsheet rewrote; save the column as text")
    found["subscription"] = {
        **_only(found, "endpoint"),
        "keys": _only(found, "p256dh", "auth"),
        "expirationTime": found.get("expiration_time"),
    }
    found["purpose"] = _spelt(found.get("purpose", GENERAL), [GENERAL, *get_catalog().purposes])
    if found["purpose"] is None:
        raise BadRow("purpose: the catalogue has no such purpose")
    found["key_version"] = _key_version(found) or default_key_version
    try:
        return Row.model_validate(found)
    except ValidationError as error:
        fault = error.errors()[0]
        column = fault["loc"][-1]
        problem = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            problem = "missing"
        elif fault["type"] == "string_pattern_mismatch" and column in _IDENTIFIERS:
            problem = "has a control character, such as a tab or a line break"
        raise BadRow(f"{column}: {problem}") from None


def ignored_columns(fields: list[tuple[str, Any]]) -> set[str]:
    """Only short, plain names: in a file of another shape, a name could be a secret."""
    names = (name.strip() for name, _ in fields if not known_as(name))
    return set(filter(_PLAIN_HEADING.fullmatch, names))


def _flattened(fields: Iterable[tuple[str, Any]], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The known fields that have a value, also those inside `subscription` and `keys`."""
    for heading, value in fields:
        name = known_as(heading)
        if name is None or value is None or _is_null(name, value):
            continue
        if name in ("subscription", "keys") and depth < 2:
            yield from _flattened(_nested(name, value).items(), depth + 1)
        else:
            yield name, value


def _is_null(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return False
    # Read as no community, a community named "none" would widen what the person agreed to.
    if name in _IDENTIFIERS:
        return value.strip() in ("", "NULL", "\\N")
    return value.strip().lower() in _NULLS


def _nested(name: str, value: object) -> dict[str, Any]:
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise BadRow(f"{name}: not a JSON object")
    return value


def _tidy(value: object) -> object:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    return str(value) if type(value) is int else value


def _marks_an_end(name: str, value: object) -> bool:
    over, live, hint = _MARKS[name]
    word = str(value).strip().lower()
    if word not in over | live:
        raise BadRow(f"{name}: must be {hint}")
    return word in over


def _key_version(found: dict[str, Any]) -> str | None:
    keys = api_keys().vapid_public_keys
    if public_key := found.get("vapid_public_key"):
        version = next((name for name in keys if keys[name] == str(public_key).rstrip("=")), None)
    elif "key_version" in found:
        version = _spelt(found["key_version"], list(keys))
    else:
        return None
    if version is None:
        column = "vapid_public_key" if public_key else "key_version"
        raise BadRow(f"{column}: the stack has no such key; add it with `pushkeep keys import`")
    return version


def _spelt(value: object, names: list[str]) -> str | None:
    """The name that is meant, whatever its case."""
    alike = [name for name in names if name.lower() == str(value).lower()]
    return str(value) if value in names else alike[0] if len(alike) == 1 else None


def _only(found: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: found[name] for name in names if name in found}
