"""Reads. Those of the table itself are strongly consistent; an index may trail by a moment."""

from collections.abc import Iterator, Sequence
from typing import Any

from pushkeep import aws
from pushkeep.errors import Unavailable
from pushkeep.runtime import concurrently
from pushkeep.settings import settings
from pushkeep.table.items import Item, Key, decode, encode, expressions, key_of
from pushkeep.table.writes import tries

_BATCH_SIZE = 100


def get(key: Key) -> Item | None:
    response = aws.client("dynamodb").get_item(
        TableName=settings().table_name, Key=encode(key._asdict()), ConsistentRead=True
    )
    return decode(response["Item"]) if "Item" in response else None


def get_many(keys: Sequence[Key]) -> dict[Key, Item]:
    batches = [keys[start : start + _BATCH_SIZE] for start in range(0, len(keys), _BATCH_SIZE)]
    return {key_of(item): item for found in concurrently(_get_batch, batches) for item in found}


def query(
    where: str,
    *,
    keep: str | None = None,
    index: str | None = None,
    descending: bool = False,
    page_size: int | None = None,
    **values: Any,
) -> Iterator[Item]:
    """Matching items in key order. A page is fetched only when the one before it is used up.

    `keep` filters them after they are read, and paid for.
    """
    request = {
        "TableName": settings().table_name,
        "ScanIndexForward": not descending,
        **({"IndexName": index} if index else {"ConsistentRead": True}),
        **({"Limit": page_size} if page_size else {}),
        **expressions(values, KeyConditionExpression=where, FilterExpression=keep),
    }
    while True:
        page = aws.client("dynamodb").query(**request)
        yield from map(decode, page["Items"])
        if "LastEvaluatedKey" not in page:
            return
        request["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def _get_batch(keys: Sequence[Key]) -> list[Item]:
    table = settings().table_name
    pending = {table: {"Keys": [encode(key._asdict()) for key in keys], "ConsistentRead": True}}
    found: list[Item] = []
    for _ in tries():
        response = aws.client("dynamodb").batch_get_item(RequestItems=pending)
        found += map(decode, response["Responses"].get(table, []))
        pending = response.get("UnprocessedKeys", {})
        if not pending:
            return found
    raise Unavailable
