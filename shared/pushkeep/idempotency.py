"""Idempotency keys. The id is reserved first, so a repeat can finish a request that failed."""

import json
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from pydantic import Field

from pushkeep import clock
from pushkeep.errors import Code, Refusal
from pushkeep.fields import Model
from pushkeep.keys.api import digest
from pushkeep.runtime import concurrently
from pushkeep.table import reads, writes
from pushkeep.table.items import Item, Key, is_current, ttl

LIFETIME = timedelta(hours=24)
LONGEST_REQUEST = timedelta(seconds=30)  # no function behind the API has a longer timeout


class IdempotencyHeader(Model):
    key: str | None = Field(
        default=None,
        alias="idempotency-key",
        min_length=1,
        max_length=256,
        description="A repeat within 24 hours answers 200 with the first result.",
    )


class Reservation(NamedTuple):
    id: str
    record: str | None


def key(record: str) -> Key:
    return Key(f"idempotency#{record}", "idempotency")


def reserve(
    client: str | None,
    header: str | None,
    request: Model,
    new_id: str,
    unused_id: str | None = None,
) -> Reservation:
    """`new_id`, or the id that an earlier request with this key was given.

    If that is `unused_id`, and its request can no longer be running, `new_id` takes its place.
    """
    if header is None:
        return Reservation(new_id, None)
    now = clock.now()
    record, fingerprint = _hashes(client, header, request)
    attributes = {"fingerprint": fingerprint, "id": new_id, "ttl": ttl(now + LIFETIME)}
    free = f"{writes.ABSENT} OR #ttl <= :now"
    if unused_id:
        free += " OR (#id = :unused_id AND #ttl <= :ended)"
    values = {
        "now": int(now.timestamp()),
        "unused_id": unused_id,
        "ended": ttl(now + LIFETIME - LONGEST_REQUEST),
    }
    try:
        writes.apply(writes.put(key(record), attributes, free, **values))
    except writes.Unmet as unmet:
        earlier = unmet.item or {}
        if earlier["fingerprint"] != fingerprint:
            raise Refusal(Code.IDEMPOTENCY_CONFLICT) from None
        return Reservation(earlier["id"], record)
    return Reservation(new_id, record)


def earlier_id(client: str | None, header: str | None, request: Model) -> str | None:
    """What `reserve` gave this same request, if it has been here. Reserves nothing."""
    if header is None:
        return None
    record, fingerprint = _hashes(client, header, request)
    item = reads.get(key(record))
    if item and is_current(item, clock.now()) and item["fingerprint"] == fingerprint:
        return str(item["id"])
    return None


def reserved_id(item: Item) -> str:
    return str(item["id"])


def forget(reservation: Reservation) -> None:
    """Leaves the record alone if its key has since been used for another send."""
    if reservation.record:
        writes.try_apply(writes.delete(key(reservation.record), "#id = :id", id=reservation.id))


def forget_all(reservations: Iterable[Reservation]) -> None:
    """Most records are long gone, so this looks before it writes."""
    keyed = [(key(each.record), each) for each in reservations if each.record]
    stored = reads.get_many(list(dict(keyed)))
    concurrently(forget, [each for record, each in keyed if record in stored])


def _hashes(client: str | None, header: str, request: Model) -> tuple[str, str]:
    """The record's name, and the request's fingerprint."""
    record = digest("idempotency", client, header)
    # Defaults are left out, so that a field added in a later release changes no fingerprint.
    body = json.dumps(request.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return record, digest("request", record, type(request).__name__, body)
