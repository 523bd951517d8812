"""Single values, as databases and their dump tools write them."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime

MAX_DEPTH = 32

_NULLS = {"", "null", "\\n", "none", "nan", "n/a", "#n/a", "-", "0000-00-00 00:00:00"}
# MongoDB's extended JSON has a value's type as the one key of an object.
_WRAPPERS = {"$oid", "$uuid", "$date", "$numberInt", "$numberLong", "$numberDouble"}
_OBJECT_ID = re.compile(r"""\s*ObjectId\(["']?([0-9a-f]{24})["']?\)\s*""", re.IGNORECASE)
# As milliseconds this is 1973, and as seconds the year 5138.
_FIRST_MILLIS = 10**11


class BadRow(Exception):
    """Its text names the cause, and never shows a value."""


class TooDeep(Exception):
    def __init__(self, column: str | None = None) -> None:
        super().__init__(f"JSON nested more than {MAX_DEPTH} deep")
        self.column = column


def is_null(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _NULLS)


def from_json(text: str) -> object:
    """Raises ValueError or TooDeep."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise TooDeep from None
    if _is_deeper(value, MAX_DEPTH):
        raise TooDeep
    return value


def _is_deeper(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(each, depth - 1) for each in inner)


def decoded(value: object) -> object:
    """A cell's JSON as an object or a list, and a typed value of MongoDB's as a plain one."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            value = from_json(value)
    while isinstance(value, dict) and len(value) == 1 and value.keys() <= _WRAPPERS:
        (value,) = value.values()
    return value


def without_object_id(value: object) -> object:
    found = _OBJECT_ID.fullmatch(value) if isinstance(value, str) else None
    return found[1].lower() if found else value


def to_millis(value: object) -> float | None:
    """Of a number of seconds or milliseconds, or an ISO date; with no zone that is in UTC."""
    text = str(value).strip()
    with suppress(ValueError):
        number = float(text)
        return number * 1000 if number < _FIRST_MILLIS else number
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
    return None
