"""A route is an endpoint with its keys. It is a secret: checked here, and sealed at once."""

from datetime import datetime
from typing import Annotated

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from pydantic import AfterValidator, Field, FiniteFloat

from pushkeep import clock
from pushkeep.errors import Code, invalid
from pushkeep.fields import Model
from pushkeep.keys import sealing
from pushkeep.keys.api import api_keys_with, digest
from pushkeep.settings import settings
from pushkeep.signing import decode_base64, encode_base64url
from pushkeep.subscriptions import hosts
from pushkeep.subscriptions.models import Browser, SealedSubscription

MAX_ENDPOINT = 2048
_POINT_BYTES = 65
_AUTH_BYTES = 16
_YEAR_3000_MILLIS = 32_503_680_000_000


def _check_point(text: str) -> str:
    try:
        raw = decode_base64(text)
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), raw)
    except ValueError:
        raw = b""
    if len(raw) != _POINT_BYTES:
        raise ValueError("must be base64 of an uncompressed P-256 point (65 bytes)")
    return encode_base64url(raw)


def _check_auth(text: str) -> str:
    try:
        raw = decode_base64(text)
    except ValueError:
        raw = b""
    if len(raw) != _AUTH_BYTES:
        raise ValueError("must be base64 of 16 bytes")
    return encode_base64url(raw)


class SubscriptionKeys(Model):
    p256dh: Annotated[str, AfterValidator(_check_point)] = Field(repr=False)
    auth: Annotated[str, AfterValidator(_check_auth)] = Field(repr=False)


class Subscription(Model):
    """What PushSubscription.toJSON() gives."""

    endpoint: str = Field(max_length=MAX_ENDPOINT, repr=False)
    keys: SubscriptionKeys
    expiration_time: FiniteFloat | None = Field(default=None, alias="expirationTime", ge=0)

    @property
    def expires_at(self) -> datetime | None:
        expiry = self.expiration_time
        return clock.from_millis(int(min(expiry, _YEAR_3000_MILLIS))) if expiry else None


class Route(Model):
    """What is sealed. It was checked on the way in, so opening it need not check again."""

    endpoint: str = Field(repr=False)
    p256dh: str = Field(repr=False)
    auth: str = Field(repr=False)


def browser_id(ref: str, endpoint: str) -> str:
    """Differs per participant, so that two accounts on one browser cannot be linked."""
    return digest("browser", ref, endpoint)


def lookup_hash(subscription: Subscription) -> str:
    """What finds a guest. The push service knows the endpoint, but not the auth secret."""
    return digest("guest lookup", subscription.endpoint, subscription.keys.auth)


def seal_context(ref: str, browser_id: str) -> str:
    return f"route {ref} {browser_id}"


def unseal(ref: str, browser: Browser, opener: X25519PrivateKey) -> Route:
    sealed = browser.sealed_route or ""
    return Route.model_validate_json(sealing.unseal(sealed, opener, seal_context(ref, browser.id)))


def seal(ref: str, subscription: Subscription, key_version: str | None) -> SealedSubscription:
    """All that the lifecycle may know of a subscription."""
    service = hosts.push_service(subscription.endpoint, settings().extra_push_hosts)
    if service is None:
        message = "must be https on a known push host; the operator can add to EXTRA_PUSH_HOSTS"
        place = ["body", "subscription", "endpoint"]
        raise invalid(place, message, "endpoint_not_allowed", Code.ENDPOINT_NOT_ALLOWED)
    keys = api_keys_with(key_version)
    id = browser_id(ref, subscription.endpoint)
    route = Route(endpoint=subscription.endpoint, **dict(subscription.keys))
    return SealedSubscription(
        browser_id=id,
        push_service=service,
        sealed_route=sealing.seal(
            route.model_dump_json().encode(), keys.seal_public_key, seal_context(ref, id)
        ),
        keys_hash=digest("keys", ref, route.p256dh, route.auth),
        lookup_hash=lookup_hash(subscription),
        key_version=key_version,
        expires_at=subscription.expires_at,
    )
