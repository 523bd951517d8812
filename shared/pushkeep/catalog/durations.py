"""Lengths of time as the catalogue writes them, such as 10m. They are kept as seconds."""

import re

from pydantic import BeforeValidator

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_DURATION = re.compile(r"([0-9]{1,9}) ?([smhd])", re.IGNORECASE)


def duration(shortest: str, longest: str) -> BeforeValidator:
    def check(text: object) -> int:
        seconds = _parse(text)
        if not _parse(shortest) <= seconds <= _parse(longest):
            raise ValueError(f"must be from {shortest} to {longest}")
        return seconds

    return BeforeValidator(check)


def _parse(text: object) -> int:
    match = _DURATION.fullmatch(str(text).strip())
    if match is None:
        raise ValueError("must be a whole number with s, m, h or d, such as 10m")
    return int(match[1]) * _SECONDS[match[2].lower()]
