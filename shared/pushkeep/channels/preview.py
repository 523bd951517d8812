"""What may leave Pushkeep of a notification, on any channel."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pushkeep.catalog.models import Catalog
from pushkeep.notifications.models import Notification
from pushkeep.settings import settings


class Preview(NamedTuple):
    title: str
    body: str
    url: str


def preview(notification: Notification, lang: str, catalog: Catalog) -> Preview:
    """A kind is private if it was when accepted, or is now."""
    if not (notification.private or catalog.is_private(notification.kind)):
        return Preview(notification.title, notification.body, notification.url)
    kind = catalog.kind(notification.kind)
    label = catalog.resolve(kind.label, lang) if kind else str(notification.kind)
    inbox = urlsplit(settings().inbox_url)
    query = "&".join(filter(None, [inbox.query, f"notification={notification.id}"]))
    return Preview(label, "", inbox._replace(query=query).geturl())
