"""Tokens of the form <payload>.<signature>: JSON and its HMAC-SHA256, in unpadded base64url."""

import base64
import hmac
import json
from collections.abc import Iterable
from typing import Any


def encode_base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def decode_base64(text: str) -> bytes:
    """Either alphabet, padded or not. Raises ValueError for anything else."""
    bare = text.rstrip("=")
    return base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)


def sign(claims: dict[str, Any], secret: bytes) -> str:
    payload = encode_base64url(json.dumps(claims, separators=(",", ":")).encode())
    return f"{payload}.{_signature(payload, secret)}"


def verify(token: str, secrets: Iterable[bytes]) -> dict[str, Any] | None:
    """The claims, if one of the secrets signed them."""
    payload, _, signature = token.partition(".")
    if not token.isascii():
        return None
    if not any(hmac.compare_digest(signature, _signature(payload, each)) for each in secrets):
        return None
    return unverified_claims(token)


def unverified_claims(token: str) -> dict[str, Any] | None:
    """What a token says, which anyone may have written."""
    try:
        claims = json.loads(decode_base64(token.partition(".")[0]))
    except (ValueError, RecursionError):
        return None
    return claims if isinstance(claims, dict) else None


def _signature(payload: str, secret: bytes) -> str:
    return encode_base64url(hmac.digest(secret, payload.encode(), "sha256"))
