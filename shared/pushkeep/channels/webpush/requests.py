"""One push as an HTTP request: encrypted (RFC 8291) and signed (RFC 8292)."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache

import jwt
from pywebpush import WebPusher

from pushkeep import clock
from pushkeep.fields import Urgency
from pushkeep.keys import vapid
from pushkeep.settings import settings
from pushkeep.subscriptions import hosts
from pushkeep.subscriptions.routes import Route

# Apple asks for a token to be reused for at least an hour; all refuse one valid for over a day.
TOKEN_PERIOD_SECONDS = 6 * 3600

_signing = threading.Lock()


@dataclass(frozen=True)
class Push:
    payload: bytes
    ttl: int
    urgency: Urgency | None = None
    topic: str | None = None


@dataclass(frozen=True)
class Request:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def request(push: Push, route: Route, private_key: str) -> Request:
    period = int(clock.outside_now()) // TOKEN_PERIOD_SECONDS
    with _signing:
        authorization = _authorization(
            hosts.origin(route.endpoint), settings().vapid_subject, private_key, period
        )
    headers = {
        "Authorization": authorization,
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(push.ttl),
    }
    if push.urgency:
        headers["Urgency"] = push.urgency
    if push.topic:
        headers["Topic"] = push.topic
    keys = {"p256dh": route.p256dh, "auth": route.auth}
    body = WebPusher({"endpoint": route.endpoint, "keys": keys}).encode(push.payload)["body"]
    return Request(route.endpoint, headers, body)


@lru_cache(maxsize=1024)
def _authorization(audience: str, subject: str, private_key: str, period: int) -> str:
    key = vapid.parse_private(private_key)
    claims = {"aud": audience, "sub": subject, "exp": (period + 2) * TOKEN_PERIOD_SECONDS}
    return f"vapid t={jwt.encode(claims, key, 'ES256')}, k={vapid.public_text(key)}"
