"""A placeholder stands in a person's partition for a broadcast that is scheduled for them.

Closure erases it, and the broadcast then skips them. The closure's own marker could not do that:
it lapses after a month, and a broadcast can be due in a year.
"""

from collections.abc import Iterable
from datetime import datetime

from pushkeep.table import reads, writes
from pushkeep.table.items import Item, Key, partition, ref_of, ttl

PREFIX = "placeholder#"


def put(broadcast_id: str, nonce: str, refs: Iterable[str], end: datetime) -> None:
    attributes = {"broadcast": broadcast_id, "ttl": ttl(end)}
    writes.apply_in_bulk(writes.put(key, attributes) for key in _keys(broadcast_id, nonce, refs))


def remaining(broadcast_id: str, nonce: str, refs: Iterable[str]) -> list[str]:
    """The refs that still have theirs."""
    return [ref_of(item) for item in reads.get_many(_keys(broadcast_id, nonce, refs)).values()]


def delete(broadcast_id: str, nonce: str, refs: Iterable[str]) -> None:
    writes.apply_in_bulk(map(writes.delete, _keys(broadcast_id, nonce, refs)))


def broadcast_of(item: Item) -> str | None:
    """None if the item is not a placeholder."""
    return str(item["broadcast"]) if item["sk"].startswith(PREFIX) else None


def _keys(broadcast_id: str, nonce: str, refs: Iterable[str]) -> list[Key]:
    return [Key(partition(ref), f"{PREFIX}{broadcast_id}.{nonce}") for ref in set(refs)]
