"""The value of --token, as people paste or pipe it. No message repeats any of it."""

import re
import sys
from getpass import getpass

from pydantic import BaseModel, ValidationError

from pushkeep_cli.errors import CommandError

MAX_CHARACTERS = 32_000

_HEADER = re.compile(r"^(authorization:\s*)?bearer(\s+|$)", re.IGNORECASE)
_BEARER_TOKEN = re.compile(r"[\w.~+/=-]+", re.ASCII)  # RFC 6750


class _TokenResponse(BaseModel):
    access_token: str


def read(argument: str) -> str:
    if argument != "-":
        return clean(argument)
    if sys.stdin.isatty():
        return clean(getpass("Token: "))
    return clean(sys.stdin.buffer.read(MAX_CHARACTERS + 1).decode(errors="replace"))


def clean(text: str) -> str:
    """Also takes an Authorization header, or an issuer's JSON with `access_token`."""
    if len(text) > MAX_CHARACTERS:
        raise CommandError(f"The token has over {MAX_CHARACTERS:,} characters.")
    text = text.strip("\ufeff\"' \t\r\n")
    if text.startswith("{"):
        try:
            text = _TokenResponse.model_validate_json(text).access_token
        except ValidationError:
            raise CommandError("The token is JSON with no access_token.") from None
    token = "".join(line.strip() for line in _HEADER.sub("", text).splitlines())
    if not token:
        raise CommandError("The token is empty.")
    if not _BEARER_TOKEN.fullmatch(token):
        raise CommandError("The token has a space or another character that no token has.")
    return token
