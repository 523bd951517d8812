"""The options to offer for a column in doubt. One that is the wrong way round stores opt-outs."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal

from pushkeep_cli.operate.importing import marks, opt_outs
from pushkeep_cli.operate.importing.names import words
from pushkeep_cli.operate.importing.values import is_null, to_millis

Shape = Literal["flag", "number", "negative number", "date", "text"]

MEANINGS = {
    "active": "only the rows where it is true may be pushed to",
    "active_if_positive": "only the rows where it is over 0 may be pushed to",
    "ended": "true means opted out",
    "status": "it says active or unsubscribed, or the like, of the subscription",
    "ended_at": "any value means opted out",
    "consented_at": "only the rows where it has a date may be pushed to",
    "expiration_time": "the subscription ends on that date",
}

# A name shows its direction only if every word is known: any other may negate, as `not` does.
_PUSH = {"push", "notification", "notifications"}
_NEUTRAL = _PUSH | {
    *("is", "has", "was", "at", "on", "date", "time", "by", "of", "user", "identifier", "flag"),
    *("web", "subscription", "marketing", "gdpr"),
    *("prefs", "preferences", "settings", "tags", "meta", "data", "fields"),
}
_FOR = marks.LIVE | {"consent", "consented", "consentgiven", "allow", "allowed", "wants"}
_AGAINST = marks.OVER | {"unsub", "unsubscribe", "blacklisted", "paused", "donotcontact"}
_EXPIRY = {"expires", "expiry", "expiration", "validuntil", "validto", "activeuntil", "ends"}
_DATED = {"at", "on", "date", "time", "until"}


def shape_of(value: object) -> Shape | None:
    if is_null(value):
        return None
    text = str(value).strip().lower()
    if text in marks.YES | marks.NO:
        return "flag"
    if re.fullmatch(r"-?\d{1,8}", text):
        return "negative number" if text.startswith("-") else "number"
    return "text" if to_millis(value) is None else "date"


def likely_fields(column: str, shapes: set[Shape]) -> list[str]:
    """Both directions where the name leaves that open, and none where no field fits the values."""
    parts = words(column)
    sense = "".join(word for word in parts if word not in _NEUTRAL)
    is_dated = "date" in shapes or (not shapes and (sense in _EXPIRY or _DATED & set(parts[-1:])))
    if "text" in shapes:
        return ["ended_at" if opt_outs.names_an_ending(column) else "status"]
    if is_dated and sense in _EXPIRY:
        return ["expiration_time"]
    if "negative number" in shapes:
        return [] if opt_outs.names_an_ending(column) else ["active_if_positive"]
    if "number" in shapes and not is_dated:
        return []
    positive, negative = ("consented_at", "ended_at") if is_dated else ("active", "ended")
    if sense in _AGAINST:
        return [negative]
    if sense in _FOR or (not sense and not is_dated and _PUSH & set(parts[-1:])):
        return [positive]
    return [negative, positive]


def options_for(column: str, fields: list[str]) -> Iterator[str]:
    for field in fields if column else ():
        yield f"--map {shlex.quote(f'{field}={column}')}  if {MEANINGS[field]}"
    otherwise = "" if fields else ", or once you have taken the opt-outs out of the file"
    yield f"--ignore {shlex.quote(column)}  if it says nothing about consent{otherwise}"
