"""What may leave Pushkeep of a notification, on any channel."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pushkeep.catalog.languages import Direction, direction
from pushkeep.catalog.models import Catalog
from pushkeep.notifications.models import Notification
from pushkeep.notifications.wording import Action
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
        shown = {name: getattr(notification, name) for name in Preview._fields}
        return Preview(**shown)._replace(data=notification.parsed_data)
    kind = catalog.kind(notification.kind)
    label = catalog.variant_for(kind.label if kind else str(notification.kind), lang)
    inbox = urlsplit(settings().inbox_url)
    query = "&".join(filter(None, [inbox.query, f"notification={notification.id}"]))
    return Preview(label.text, "", inbox._replace(query=query).geturl(), label.language)
