"""A column's name: its words, and whether it may be printed."""

import re
from functools import lru_cache

HIDDEN = "*"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_PLAIN = re.compile(r"[\w .,:;$#%&?!'()/\[\]<>|+=-]{0,120}")
_SHORTER_THAN_ANY_SECRET = 20
# Sixteen bytes in base64. So few letters can fall into word-like groups by chance.
_AUTH_SECRET = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[\w/+-]{21}[AQgw]=*")
_MAX_DIGITS = 6
_MIN_WORD_LENGTH = 3  # on average; random base64 has about 2


def words(text: str) -> list[str]:
    """In lower case, whether the text is in camelCase, snake_case or prose."""
    return [word.lower() for word in _WORD.findall(text)]


def is_wordlike(text: str) -> bool:
    """False for an endpoint, a key or a token."""
    if "://" in text or _AUTH_SECRET.fullmatch(text):
        return False
    if len(text) <= _SHORTER_THAN_ANY_SECRET:
        return True
    parts = words(text)
    has_long_words = sum(map(len, parts)) >= _MIN_WORD_LENGTH * len(parts)
    return has_long_words and (" " in text or sum(map(str.isdigit, text)) <= _MAX_DIGITS)


@lru_cache(maxsize=1024)
def printable(heading: str) -> str:
    """In a file of another shape, a name can be a secret: an object keyed by endpoint, say."""
    heading = heading.strip()
    return heading if _PLAIN.fullmatch(heading) and is_wordlike(heading) else HIDDEN
