"""Remembering a subscribe's request_id, so that its replay cannot undo a later unsubscribe."""

from datetime import timedelta

from pushkeep import clock
from pushkeep.keys.api import digest
from pushkeep.settings import settings
from pushkeep.subscriptions.models import Consent, SealedSubscription
from pushkeep.table import reads, writes
from pushkeep.table.items import Key, is_current, partition, ttl

PREFIX = "request#"


def key(ref: str, request_id: str, sealed: SealedSubscription, consent: Consent) -> Key:
    """The same id on another subscription is another request."""
    parts = (request_id, sealed.browser_id, consent.purpose, consent.community_id)
    return Key(partition(ref), PREFIX + digest("subscribe", ref, *parts))


def earlier_record_id(key: Key) -> str | None:
    item = reads.get(key)
    return item["record_id"] if item and is_current(item, clock.now()) else None


def remember(key: Key, record_id: str) -> writes.Write:
    end = clock.now() + timedelta(days=settings().unsubscribed_record_days)
    return writes.put(key, {"record_id": record_id, "ttl": ttl(end)})
