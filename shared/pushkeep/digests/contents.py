"""Which notifications a digest covers, and how it lists them. No I/O and no clock."""

from collections.abc import Sequence
from datetime import datetime

from pushkeep.catalog.models import Catalog
from pushkeep.channels.email.composing import Section
from pushkeep.channels.preview import preview
from pushkeep.notifications.log import Delivery, Outcome, Reason
from pushkeep.notifications.models import Notification
from pushkeep.participants.preferences import Preferences

MAX_LISTED = 50


def belongs(
    unread: Notification, preferences: Preferences, catalog: Catalog, now: datetime
) -> bool:
    kind = unread.kind
    if catalog.is_mandatory(kind) or preferences.refuses(kind, catalog):
        return False
    if not preferences.channels(kind, catalog).email:
        return False
    if unread.is_held(now) or (unread.email_after and unread.was_clicked):
        return False
    # A batch that has grown since it was mailed has something new to say.
    return not any(_rules_out(entry) for entry in unread.log if not unread.has_grown_since(entry))


def _rules_out(entry: Delivery) -> bool:
    if entry.reason in (Reason.KIND_DISABLED, Reason.CANCELLED):
        return True
    is_settled = entry.outcome is Outcome.ACCEPTED or entry.reason is Reason.CHANNEL_DISABLED
    return entry.channel == "email" and is_settled


def sections(newest_first: Sequence[Notification], lang: str, catalog: Catalog) -> list[Section]:
    """The newest, by kind in the catalogue's order. Those of no listed kind come last."""
    listed = newest_first[:MAX_LISTED]
    found = []
    for name in (*catalog.kinds, None):
        of_kind = [each for each in listed if catalog.kind_named(each.kind) == name]
        if of_kind:
            label = catalog.resolve(catalog.kinds[name].label, lang) if name else None
            found.append(Section(label, [preview(each, lang, catalog) for each in of_kind]))
    return found
