"""What a rule or a send can carry beside its text: pictures, buttons and the site's own data."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field

from pushkeep.catalog.texts import Text
from pushkeep.fields import ClosedModel, Link, Name, check_link

MAX_ACTIONS = 2
MAX_LABEL = 64
MAX_DATA_BYTES = 2048
MAX_DATA_DEPTH = 10
DEFAULT_ACTION = "default"  # what a click on the notification itself is recorded as

Data = dict[str, Any]


def check_picture(url: str) -> str:
    if not url.lower().startswith("https://"):
        raise ValueError("a picture must be an https URL")
    return check_link(url)


def check_depth(data: Data) -> None:
    if _is_deeper_than(MAX_DATA_DEPTH, data):
        raise ValueError(f"data can be nested at most {MAX_DATA_DEPTH} deep")


def check_data(data: Data) -> Data:
    check_depth(data)
    if len(encode_data(data).encode()) > MAX_DATA_BYTES:
        raise ValueError(f"data can have at most {MAX_DATA_BYTES:,} bytes, as JSON without spaces")
    return data


def encode_data(data: Data) -> str:
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def strings_in(value: Any) -> Iterator[str]:
    """Values only: the names in an object are the site's own."""
    if isinstance(value, str):
        yield value
    for each in _children(value):
        yield from strings_in(each)


def map_strings(change: Callable[[str], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: map_strings(change, each) for name, each in value.items()}
    if isinstance(value, list):
        return [map_strings(change, each) for each in value]
    return change(value) if isinstance(value, str) else value


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _is_deeper_than(depth: int, value: Any) -> bool:
    if not isinstance(value, dict | list):
        return False
    return depth == 0 or any(_is_deeper_than(depth - 1, each) for each in _children(value))


class ActionSpec(ClosedModel):
    """A button, before a language is chosen."""

    id: Name = Field(description="A click on it is recorded under this.")
    label: Text
    url: Link = Field(description="A path or an https URL.")


Spec = TypeVar("Spec", bound=ActionSpec)


def check_actions(actions: list[Spec]) -> list[Spec]:
    if len(actions) > MAX_ACTIONS:
        raise ValueError(f"there can be at most {MAX_ACTIONS} actions")
    ids = [action.id for action in actions]
    if DEFAULT_ACTION in ids:
        raise ValueError(f"the id {DEFAULT_ACTION} stands for a click on the notification itself")
    if len(set(ids)) < len(ids):
        raise ValueError("each action needs an id of its own")
    return actions


Picture = Annotated[str, AfterValidator(check_picture)]
