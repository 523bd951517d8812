"""A participant's partition as a whole."""

from collections.abc import Iterator
from typing import NamedTuple

from pushkeep import clock
from pushkeep.notifications import placeholders
from pushkeep.notifications import store as notifications
from pushkeep.notifications.models import Notification
from pushkeep.participants import store as participants
from pushkeep.subscriptions import journal, replays
from pushkeep.subscriptions.models import JournalEntry
from pushkeep.table import reads
from pushkeep.table.items import Item, Key, is_current, key_of, partition

FIRST = "#"  # sorts before every sort key


class Held(NamedTuple):
    item: Item

    @property
    def key(self) -> Key:
        return key_of(self.item)

    @property
    def is_current(self) -> bool:
        return is_current(self.item, clock.now())

    @property
    def notification(self) -> Notification | None:
        return (
            notifications.from_item(self.item)
            if self.key.sk.startswith(notifications.PREFIX)
            else None
        )

    @property
    def journal(self) -> list[JournalEntry]:
        return journal.entries_of(self.item) if self.key.sk.startswith(journal.PREFIX) else []

    @property
    def scheduled_broadcast_id(self) -> str | None:
        return placeholders.broadcast_of(self.item)

    @property
    def replayed_record_id(self) -> str | None:
        return self.item["record_id"] if self.key.sk.startswith(replays.PREFIX) else None


def held_under(ref: str, page_size: int, after: str = FIRST) -> Iterator[Held]:
    """Every item but the participant's own, in key order, whether or not past its date."""
    where = "#pk = :pk AND #sk > :after"
    for item in reads.query(where, page_size=page_size, pk=partition(ref), after=after):
        if key_of(item) != participants.key(ref):
            yield Held(item)


def holds_items(ref: str) -> bool:
    # Two to a page, since one may be the participant's own item.
    return next(held_under(ref, page_size=2), None) is not None
