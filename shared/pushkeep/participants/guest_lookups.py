"""The item that leads from a subscription to the guest who holds it.

It changes only in a transaction with that guest's own item, whose `guest.lookup` names it.
A subscription that they give up leaves a tombstone, so that no import or restore revives it.
"""

from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.participants.models import Guest
from pushkeep.settings import settings
from pushkeep.table import reads, writes
from pushkeep.table.items import FORMAT_VERSION, Item, Key, is_current, ttl

# The item's own date is rounded up to this, so that most visits need not move it.
_DATE_STEP = timedelta(days=30)


def key(lookup: str) -> Key:
    return Key(f"guest#{lookup}", "guest")


def ref_at(lookup: str) -> str | None:
    return (reads.get(key(lookup)) or {}).get("ref")


def has_ended(lookup: str) -> bool:
    item = reads.get(key(lookup))
    return item is not None and "ref" not in item and is_current(item, clock.now())


def item_of(ref: str, lookup: str, until: datetime) -> Item:
    return {**key(lookup)._asdict(), "ref": ref, "ttl": _ttl(until), "v": FORMAT_VERSION}


def changes(
    ref: str, old: Guest, new: Guest | None, replacing: str | None = None
) -> list[writes.Write]:
    """For the transaction that stores `new`. `replacing` is a ref that no longer holds it."""
    found = []
    if old.lookup and (new is None or new.lookup != old.lookup):
        end = clock.now() + timedelta(days=settings().closure_days)
        found.append(writes.put(key(old.lookup), {"ttl": ttl(end)}))
    if new and new.lookup and (new.lookup, _ttl(new.until)) != (old.lookup, _ttl(old.until)):
        is_free = "attribute_not_exists(#ref) OR #ref = :expected"
        item = item_of(ref, new.lookup, new.until)
        found.append(writes.put(key(new.lookup), item, is_free, expected=replacing or ref))
    return found


def _ttl(until: datetime) -> int:
    steps = (until - clock.EPOCH) // _DATE_STEP + 1
    return ttl(clock.EPOCH + steps * _DATE_STEP)
