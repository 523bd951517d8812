"""The JSON that a service worker receives."""

import json
from bisect import bisect_right
from collections.abc import Callable

from pushkeep.channels.preview import Preview
from pushkeep.keys.api import digest
from pushkeep.keys.click import sign_click
from pushkeep.notifications.models import Notification

# Mozilla's bridge to phones takes 2,744 bytes after encryption, less than the standard's 4,096.
MAX_PUSH_BYTES = 2600


def push_payload(notification: Notification, shown: Preview, topic: str | None) -> bytes:
    # A browser shows one notification for each tag, so a repeat or an update replaces the last.
    tag = topic or str(notification.id)
    data = {
        "url": shown.url,
        "notification_id": str(notification.id),
        "rule_id": notification.rule_id,
        "click_tracking_token": sign_click(str(notification.id)),
    }

    def encoded(title: str, body: str) -> bytes:
        push = {"title": title, "body": body, "tag": tag, "data": data}
        return json.dumps(push, ensure_ascii=False, separators=(",", ":")).encode()

    if len(whole := encoded(shown.title, shown.body)) <= MAX_PUSH_BYTES:
        return whole
    title = _longest_start(shown.title, lambda start: encoded(start, ""))
    return encoded(title, _longest_start(shown.body, lambda start: encoded(title, start)))


def topic_for(ref: str, collapse_key: str | None) -> str | None:
    """Hashed: push services can read a Topic, and Apple refuses one that is not valid base64."""
    return digest("topic", ref, collapse_key) if collapse_key else None


def _longest_start(text: str, encode: Callable[[str], bytes]) -> str:
    lengths = range(1, len(text) + 1)
    return text[: bisect_right(lengths, MAX_PUSH_BYTES, key=lambda end: len(encode(text[:end])))]
