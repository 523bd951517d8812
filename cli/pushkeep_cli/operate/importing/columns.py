"""The columns that an import reads, under the names that other tables give them."""

import re
from functools import lru_cache

_ENDINGS = ("unsubscribed", "opted_out", "deleted", "disabled", "revoked")
_NAMES = {
    "user_id": ["user"],
    "subscription": ["subscription_info", "subscription_json", "push_subscription"],
    "keys": [],
    "endpoint": ["subscription.endpoint"],
    "p256dh": ["p256dh_key", "keys.p256dh", "subscription.keys.p256dh"],
    "auth": ["auth_key", "auth_secret", "keys.auth", "subscription.keys.auth"],
    "expiration_time": ["subscription.expiration_time"],
    "community_id": ["community"],
    "purpose": [],
    "origin": [],
    "scope": [],
    "key_version": [],
    "vapid_public_key": [],
    "record_id": [],
    "active": ["is_active", "enabled", "is_enabled", "subscribed", "is_subscribed"],
    "status": ["subscription_status", "subscription_state"],
    "ended": [*_ENDINGS, *(f"is_{each}" for each in _ENDINGS)],
    "ended_at": [f"{each}_{when}" for each in _ENDINGS for when in ("at", "on")],
}
# A file may use these names for something else, so they never show which line is its header.
_OPTIONAL_NAMES = {
    "guest_id": [],
    "lang": ["language", "language_code", "locale", "browser_language", "user_language"],
    "timezone": ["timezone_id", "timezone_name", "tz", "user_timezone"],
}

CONTAINERS = ("subscription", "keys")
HINTS = ("lang", "timezone")
IDENTIFIERS = ("user_id", "community_id")
MAPPABLE = (
    *(name for name in _NAMES if name != "record_id"),
    *("consented_at", "active_if_positive"),
    *_OPTIONAL_NAMES,
)


@lru_cache(maxsize=1024)
def bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _by_bare_name(names: dict[str, list[str]]) -> dict[str, str]:
    return {bare(each): name for name, others in names.items() for each in (name, *others)}


_BY_BARE_NAME = _by_bare_name(_NAMES)
_OPTIONAL_BY_BARE_NAME = _by_bare_name(_OPTIONAL_NAMES)


def known_as(heading: str) -> str | None:
    """Whatever its case, spaces and punctuation: `User ID` and `userId` are `user_id`."""
    return _BY_BARE_NAME.get(bare(heading))


def field_for(heading: str) -> str | None:
    return known_as(heading) or _OPTIONAL_BY_BARE_NAME.get(bare(heading))
