"""Finding a VAPID key in a file that another tool wrote."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeVar

from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey

from pushkeep.keys import vapid
from pushkeep.signing import decode_base64, encode_base64url
from pushkeep_cli.errors import CommandError

T = TypeVar("T")
Half = Literal["private", "public"]

# Without case or punctuation. A name that mentions VAPID may have more in front.
_NAMES: dict[str, Half] = {
    "privatekey": "private",
    "privatevapidkey": "private",
    "vapidprivate": "private",
    "publickey": "public",
    "publicvapidkey": "public",
    "vapidpublic": "public",
    "applicationserverkey": "public",
}
_MENTIONS_VAPID = re.compile("vapid|webpush")

# JSON, YAML, .env and what tools print differ only in what stands between a name and its value.
_ENTRY = re.compile(
    r"""
    (?: (?<![\w.-]) (?P<name> [\w.-]++ (?:[ ]Server)? (?:[ ][Kk]ey)? ) ["'\] ]*+
        (?: :\s*+ (?:[|>]-?\s++)?           # a YAML block may follow
          | =>\s*+ (?:string\(\d+\)[ ])?    # so may the type, from PHP's var_dump
          | =\s*+ (?=["'])                  # a formatter moves a long string to the next line
          | =[ \t]*+ )                      # an empty variable must not take the next line
        ["']? )?
    (?P<value>
        (?P<pem> -----BEGIN[ A-Z]*KEY----- (?:[^-]|-(?!----))*+ (?:-----END[ A-Z]*-----)? )
      | (?P<jwk> \{ (?=[^{}]*"kty\\?") [^{}]*+ \} )
      | (?P<base64> [\w+/\\-]{20,}+ | (?<=["']) [\w+/\\-]++ (?=["']) ) )
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"^[ \t]*#(?!<).*", re.MULTILINE)  # Ruby prints an object as #<...>.
_JSON_ESCAPE = re.compile(r'\\(?:["/nr]|u[0-9A-Fa-f]{4})')


class KeyFile(NamedTuple):
    key: EllipticCurvePrivateKey
    has_public_half: bool


class _Entry(NamedTuple):
    half: Half
    text: str
    line: int | None = None  # for messages, which never quote the file
    mentions_vapid: bool = False


def read(content: bytes) -> KeyFile:
    """The file's one private key, which every public key beside it must match."""
    private, public = _halves(list(_entries(_text(content))) or [_whole_file(content)])
    if not private:
        raise CommandError(
            "The file holds a public key, but not a private key. Pushes are signed with the "
            "private one: look for it in the old server's settings."
        )
    first, *others = private
    parse_private = _with_leading_zero if public else vapid.parse_private
    key = _parse(first, parse_private)
    for other in others:
        if _parse(other, parse_private).public_key() != key.public_key():
            raise CommandError(
                f"The file holds two different private keys, on lines {first.line} and "
                f"{other.line}. Import each from a file of its own."
            )
    for entry in public:
        if _parse(entry, vapid.parse_public) != key.public_key():
            raise CommandError(
                f"The public key on line {entry.line} does not match the private key on line "
                f"{first.line}. Find the pair that browsers subscribed with."
            )
    return KeyFile(key, has_public_half=bool(public))


def _text(content: bytes) -> str:
    # Windows PowerShell redirects to UTF-16. A raw scalar may start like that by chance.
    has_mark = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_utf16 = has_mark and len(content) > vapid.SCALAR_BYTES
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def _entries(text: str) -> Iterator[_Entry]:
    text = _COMMENT.sub("", text)
    for found in _ENTRY.finditer(text):
        name = re.sub("[^a-z]", "", (found["name"] or "").lower())
        mentions_vapid = bool(_MENTIONS_VAPID.search(name))
        if mentions_vapid:
            name = next(filter(name.endswith, _NAMES), name)
        if found["base64"] and name not in _NAMES:
            continue
        value = _JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), found["value"])
        line = text.count("\n", 0, found.start("value")) + 1
        halves: dict[Half, str]
        if found["jwk"]:
            halves = _jwk_halves(value, line)
        elif found["pem"]:
            halves = {"public" if "PUBLIC KEY-----" in value else "private": value}
        else:
            halves = {_NAMES[name]: value}
        for half, key_text in halves.items():
            yield _Entry(half, key_text, line, mentions_vapid)


def _jwk_halves(text: str, line: int) -> dict[Half, str]:
    try:
        jwk = json.loads(text)
        if jwk.get("crv") != "P-256":
            raise CommandError(f"The JWK on line {line} is not a key on the P-256 curve.")
        x, y = (decode_base64(jwk[axis]).rjust(vapid.SCALAR_BYTES, b"\0") for axis in "xy")
    except (ValueError, KeyError, AttributeError, RecursionError):
        raise CommandError(f"The JWK on line {line} is not JSON with x and y in base64.") from None
    halves: dict[Half, str] = {"public": encode_base64url(b"\x04" + x + y)}
    if "d" in jwk:
        halves["private"] = str(jwk["d"])
    return halves


def _whole_file(content: bytes) -> _Entry:
    """A key with no name, in base64 or as bytes."""
    text = _text(content).strip().strip("\"'")
    is_binary = "\N{REPLACEMENT CHARACTER}" in text
    text = encode_base64url(content) if is_binary else text
    with suppress(ValueError):
        vapid.parse_public(text)
        return _Entry("public", text)
    return _Entry("private", text)


def _halves(entries: list[_Entry]) -> tuple[list[_Entry], list[_Entry]]:
    """Where a private key is named for VAPID, the file's other keys are for something else."""
    if any(entry.half == "private" and entry.mentions_vapid for entry in entries):
        entries = [entry for entry in entries if entry.mentions_vapid]
    private = [entry for entry in entries if entry.half == "private"]
    public = [entry for entry in entries if entry.half == "public"]
    return private, public


def _with_leading_zero(text: str) -> EllipticCurvePrivateKey:
    """Ruby's gems and early web-push drop a leading zero byte, from one key in 256.

    A key that was cut short is as long, so only a public half can tell the two apart.
    """
    with suppress(ValueError):
        raw = decode_base64(text)
        if len(raw) == vapid.SCALAR_BYTES - 1:
            text = encode_base64url(b"\0" + raw)
    return vapid.parse_private(text)


def _parse(entry: _Entry, parser: Callable[[str], T]) -> T:
    try:
        return parser(entry.text)
    except ValueError as error:
        subject = f"The key on line {entry.line}" if entry.line else "The file"
        raise CommandError(f"{subject} is {error}.") from None
