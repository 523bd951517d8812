"""What is known of a mailbox, whoever gives its address. It is stored only as a keyed hash."""

from datetime import datetime, timedelta
from typing import Literal

from pushkeep import clock
from pushkeep.fields import Model
from pushkeep.keys.api import digest
from pushkeep.table import reads, writes
from pushkeep.table.items import Key, is_current, ttl

BLOCK_LIFETIME = timedelta(days=365)
CONFIRMATIONS_PER_DAY = 3

BlockReason = Literal["bounce", "complaint"]


class Block(Model):
    reason: BlockReason
    at: datetime


def fingerprint(address: str) -> str:
    return digest("address", address.lower())


def block_on(address: str) -> Block | None:
    item = reads.get(_block_key(address))
    return Block.model_validate(item) if item and is_current(item, clock.now()) else None


def block(address: str, reason: BlockReason) -> None:
    """A bounce does not replace a complaint, or an operator could then lift the block."""
    now = clock.now()
    attributes = {"reason": reason, "at": now, "ttl": ttl(now + BLOCK_LIFETIME)}
    no_complaint = f"{writes.ABSENT} OR #reason = :bounce OR #ttl <= :now"
    when = no_complaint if reason == "bounce" else None
    write = writes.put(_block_key(address), attributes, when, bounce="bounce", now=ttl(now))
    writes.try_apply(write)


def lift_bounce_block(address: str) -> list[writes.Write]:
    """The write that does so, if there is such a block. It fails if a complaint has come since."""
    found = block_on(address)
    if found is None or found.reason != "bounce":
        return []
    return [writes.delete(_block_key(address), "#reason = :bounce", bounce="bounce")]


def count_confirmation(address: str) -> writes.Write | None:
    """The write that uses up one of the mailbox's confirmations for the UTC day, if any is left."""
    now = clock.now()
    # Most providers ignore dots and a +tag, which would give a stranger endless addresses.
    name, _, domain = address.rpartition("@")
    mailbox = f"{name.partition('+')[0].replace('.', '')}@{domain}"
    key = Key(f"mailbox#{fingerprint(mailbox)}", f"asked#{now.date()}")
    used = int((reads.get(key) or {}).get("count", 0))
    if used >= CONFIRMATIONS_PER_DAY:
        return None
    attributes = {"count": used + 1, "ttl": ttl(now + timedelta(days=1))}
    return writes.put(key, attributes, f"{writes.ABSENT} OR #count = :expected", expected=used)


def _block_key(address: str) -> Key:
    return Key(f"mailbox#{fingerprint(address)}", "block")
