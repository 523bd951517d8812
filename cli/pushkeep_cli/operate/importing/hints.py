"""A row's language and time zone, as a browser would give them. What is neither is left out."""

import re
from collections.abc import Iterable
from functools import lru_cache

import langcodes

from pushkeep.catalog.languages import MAX_TAG_LENGTH
from pushkeep.participants.hints import BrowserHints, Hints

# What follows the tag in it_IT.UTF-8, ca_ES@valencia, or an Accept-Language header.
_AFTER_THE_TAG = re.compile(r"[.@,;]")


def from_columns(languages: Iterable[object], zones: Iterable[object]) -> BrowserHints:
    """The first usable value of each: OneSignal's `timezone`, an offset, precedes its zone."""
    tags = (_tag(str(each)[:MAX_TAG_LENGTH]) for each in languages)
    names = (BrowserHints(timezone=str(each).strip()).timezone for each in zones)
    return BrowserHints(
        lang=next(filter(None, tags), None), timezone=next(filter(None, names), None)
    )


def lacking_in(stored: Hints | None, given: list[BrowserHints]) -> BrowserHints:
    """What a browser has told the stack is newer than the file."""
    lang = next((each.lang for each in given if each.lang), None)
    timezone = next((each.timezone for each in given if each.timezone), None)
    return BrowserHints(
        lang=None if stored and stored.lang else lang,
        timezone=None if stored and stored.timezone else timezone,
    )


@lru_cache(maxsize=256)
def _tag(text: str) -> str | None:
    tag = _AFTER_THE_TAG.split(text)[0].strip().replace("_", "-")
    if not tag.isascii() or not langcodes.tag_is_valid(tag):
        return None
    language = langcodes.Language.get(tag, normalize=False)
    return language.to_tag() if language.language else None
