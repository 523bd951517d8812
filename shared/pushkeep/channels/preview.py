"""What may leave Pushkeep of a notification, on any channel."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pushkeep.catalog.languages import Direction, direction
from pushkeep.catalog.models import Catalog
from pushkeep.notifications.models import Action, Notification
from pushkeep.settings import settings


class Preview(NamedTuple):
    title: str
    body: str
    url: str
    lang: str | None = None  # the title's; None if it was sent as one string for everyone
    image: str | None = None
    icon: str | None = None
    actions: Sequence[Action] = ()
    data: dict[str, Any] | None = None  # for the site's own code, and not to be shown

    @property
    def dir(self) -> Direction:
        return direction(self.title, self.lang)


def preview(notification: Notification, lang: str, catalog: Catalog) -> Preview:
    """A kind is private if it was when accepted, or is now."""
    if not (notification.private or catalog.is_private(notification.kind)):
        return Preview(notification.title, notification.body, notification.url)
    kind = catalog.kind(notification.kind)
    label = catalog.resolve(kind.label, lang) if kind else str(notification.kind)
    inbox = urlsplit(settings().inbox_url)
    query = "&".join(filter(None, [inbox.query, f"notification={notification.id}"]))
    return Preview(label, "", inbox._replace(query=query).geturl())
