"""The item that leads from a subscription to the guest who holds it.

It changes only in a transaction with that guest's own item, whose `guest.lookup` names it.
"""

from pushkeep.errors import Code, Refusal
from pushkeep.table import reads, writes
from pushkeep.table.items import Key


class Taken(Refusal):
    def __init__(self) -> None:
        super().__init__(Code.SUBSCRIPTION_ENDED, "Another guest holds this subscription.")


def key(lookup: str) -> Key:
    return Key(f"guest#{lookup}", "guest")


def ref_at(lookup: str) -> str | None:
    item = reads.get(key(lookup))
    return item["ref"] if item else None


def move(ref: str, old: str | None, new: str | None) -> list[writes.Write]:
    if old == new:
        return []
    removal = [writes.delete(key(old))] if old else []
    return [*removal, writes.put(key(new), {"ref": ref}, writes.ABSENT)] if new else removal
