"""What leaves Pushkeep of a notification."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from pushkeep.catalog.models import Catalog
from pushkeep.keys.api import digest
from pushkeep.keys.click import sign_click
from pushkeep.notifications.models import Notification
from pushkeep.settings import settings

# Mozilla's bridge to phones takes 2,744 bytes after encryption, less than the standard's 4,096.
MAX_PUSH_BYTES = 2600


class Preview(NamedTuple):
    title: str
    body: str
    url: str


def preview(notification: Notification, lang: str, catalog: Catalog) -> Preview:
    """A kind is private if it was when accepted, or is now."""
    if not (notification.private or catalog.is_private(notification.kind)):
        return Preview(notification.title, notification.body, notification.url)
    kind = catalog.kinds.get(notification.kind or "")
    label = catalog.resolve(kind.label, lang) if kind else str(notification.kind)
    inbox = urlsplit(settings().inbox_url)
    query = "&".join(filter(None, [inbox.query, f"notification={notification.id}"]))
    return Preview(label, "", inbox._replace(query=query).geturl())


def push_payload(notification: Notification, shown: Preview) -> bytes:
    data = {
        "url": shown.url,
        "notification_id": str(notification.id),
        "rule_id": notification.rule_id,
        "click_tracking_token": sign_click(str(notification.id)),
    }

    def encoded(title: str, body: str) -> bytes:
        push = {"title": title, "body": body, "data": data}
        return json.dumps(push, ensure_ascii=False, separators=(",", ":")).encode()

    if len(whole := encoded(shown.title, shown.body)) <= MAX_PUSH_BYTES:
        return whole
    title = _longest_start(shown.title, lambda start: encoded(start, ""))
    return encoded(title, _longest_start(shown.body, lambda start: encoded(title, start)))


def topic(notification: Notification) -> str | None:
    """Hashed: push services can read a Topic, and Apple refuses one that is not valid base64."""
    key = notification.collapse_key
    return digest("topic", notification.id.ref, key) if key else None


def _longest_start(text: str, encode: Callable[[str], bytes]) -> str:
    lengths = range(1, len(text) + 1)
    return text[: bisect_right(lengths, MAX_PUSH_BYTES, key=lambda end: len(encode(text[:end])))]
