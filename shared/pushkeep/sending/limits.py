"""How large a scheduled notification may be. It keeps its text in every language until due."""

from pushkeep.errors import invalid
from pushkeep.notifications.models import Notification

# DynamoDB takes 409,600 bytes. The rest is for keys, attribute names, a lease and the delivery log.
MAX_STORED_BYTES = 404_000


def check_fits_one_item(notification: Notification) -> None:
    if _text_bytes(notification.model_dump(exclude_defaults=True)) > MAX_STORED_BYTES:
        message = (
            f"a scheduled notification can have at most {MAX_STORED_BYTES:,} bytes, with its text "
            "in every language; shorten the facts, or send it without send_at"
        )
        raise invalid(["body", "facts"], message, "too_long")


def _text_bytes(value: object) -> int:
    """As DynamoDB counts them: UTF-8 without JSON's escapes, and the names in a map too."""
    if isinstance(value, dict):
        return sum(_text_bytes(name) + _text_bytes(each) for name, each in value.items())
    if isinstance(value, list):
        return sum(map(_text_bytes, value))
    return len(value.encode()) if isinstance(value, str) else 0
