"""How Python values become DynamoDB items and expressions."""

import math
import re
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from pushkeep import clock

FORMAT_VERSION = 1

Item = dict[str, Any]

_PLACEHOLDER = re.compile(r"[#:]\w+")


class Key(NamedTuple):
    pk: str
    sk: str


def key_of(item: Item) -> Key:
    return Key(item["pk"], item["sk"])


def partition(ref: str) -> str:
    """Everything that is a participant's own lies in this one partition."""
    return f"p#{ref}"


def ref_of(item: Item) -> str:
    return str(item["pk"]).removeprefix("p#")


def ttl(end: datetime) -> int:
    return math.ceil(end.timestamp())


def is_current(item: Item, now: datetime) -> bool:
    """DynamoDB deletes days late, so every read checks the date itself."""
    return "ttl" not in item or now.timestamp() < item["ttl"]


def encode(item: Item) -> Item:
    """None is left out. boto3 has a serializer, but importing it loads the whole of boto3."""
    return {name: _typed(value) for name, value in item.items() if value is not None}


def decode(item: Item) -> Item:
    return {name: _plain(value) for name, value in item.items()}


def _typed(value: Any) -> Item:
    match value:
        case str():
            return {"S": value}
        case bool():
            return {"BOOL": value}
        case int():
            return {"N": str(value)}
        case datetime():  # pydantic reads epoch milliseconds back
            return {"N": str(clock.to_millis(value))}
        case dict() | BaseModel():
            return {"M": encode(dict(value))}
        case set():  # of strings, and never empty
            return {"SS": sorted(value)}
        case list() | tuple():
            return {"L": [_typed(each) for each in value]}
    raise TypeError(f"the table holds no {type(value).__name__}")


def _plain(typed: Item) -> Any:
    ((kind, value),) = typed.items()
    match kind:
        case "N":
            return int(value)
        case "M":
            return decode(value)
        case "L":
            return [_plain(each) for each in value]
        case "SS":
            return set(value)
        case "NULL":
            return None
    return value


def expressions(values: Item, **texts: str | None) -> Item:
    """Request parameters for expressions that write an attribute as #name and a value as :name."""
    request: Item = {parameter: text for parameter, text in texts.items() if text}
    used = set(_PLACEHOLDER.findall(" ".join(request.values())))
    if names := {each: each[1:] for each in used if each[0] == "#"}:
        request["ExpressionAttributeNames"] = names
    if chosen := {each: values[each[1:]] for each in used if each[0] == ":"}:
        request["ExpressionAttributeValues"] = encode(chosen)
    return request
