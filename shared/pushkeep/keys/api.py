"""The keys that API functions hold. They can hash, sign and seal, but open no route."""

import hmac
import json
from typing import Any

from pydantic import Field

from pushkeep import signing
from pushkeep.fields import Model
from pushkeep.keys.secrets import remote_secret
from pushkeep.runtime import Remote, per_container
from pushkeep.settings import settings

DIGEST_LENGTH = 24


class ApiKeys(Model):
    # Never rotated: every stored key is derived from it.
    hash_key: str = Field(min_length=32, repr=False)
    seal_public_key: str
    vapid_public_keys: dict[str, str]
    current_version: str
    # Records may still name a retired version, so its name stays with its public key for good.
    retired: dict[str, str] = Field(default_factory=dict)


class PublicKey(Model):
    public_key: str
    key_version: str


@per_container
def _remote() -> Remote[ApiKeys]:
    return remote_secret(settings().api_keys_arn, ApiKeys)


def api_keys() -> ApiKeys:
    return _remote().get()


def api_keys_with(version: str | None) -> ApiKeys:
    """Looks again if the version is unknown: another container may have served a newer key."""
    keys = api_keys()
    return keys if version is None or version in keys.vapid_public_keys else _remote().recheck()


def current_public_key() -> PublicKey:
    keys = api_keys()
    version = keys.current_version
    return PublicKey(public_key=keys.vapid_public_keys[version], key_version=version)


def digest(purpose: str, *parts: str | None) -> str:
    """A keyed hash of 96 bits: it finds a value again without showing it."""
    return _mac("digest", purpose, *parts).hex()[:DIGEST_LENGTH]


def sign(purpose: str, claims: dict[str, Any]) -> str:
    """A token that is good for this purpose and no other."""
    return signing.sign(claims, _mac("token", purpose))


def verify(purpose: str, token: str) -> dict[str, Any] | None:
    return signing.verify(token, [_mac("token", purpose)])


def _mac(*parts: str | None) -> bytes:
    return hmac.digest(api_keys().hash_key.encode(), json.dumps(parts).encode(), "sha256")
