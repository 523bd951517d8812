"""Validating the parts of an HTTP API event into types."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from pushkeep.errors import Code, Refusal

M = TypeVar("M", bound=BaseModel)

MAX_REPORTED_FAULTS = 20


class Request:
    """An event in payload format 2.0. Powertools' class for it would lengthen every cold start."""

    def __init__(self, event: dict[str, Any]) -> None:
        self._event = event
        # API Gateway lowers the names, but `sam local` need not.
        self._headers: dict[str, str] = {
            name.lower(): value for name, value in (event.get("headers") or {}).items()
        }

    @property
    def authorization(self) -> str | None:
        return self._headers.get("authorization")

    @property
    def log_context(self) -> dict[str, str]:
        """The route's pattern, not its path: a path can hold a user id."""
        return {
            "route": self._event["routeKey"],
            "request_id": self._event["requestContext"]["requestId"],
        }

    def check_size(self, limit: int) -> None:
        if len(self._bytes) > limit:
            raise Refusal(Code.BODY_TOO_LARGE, f"The body can have at most {limit:,} bytes.")

    def path_parameter(self, name: str, kind: Any) -> Any:
        text = self._event["pathParameters"][name]
        with _faults_under("path", name):
            return text if kind is str else TypeAdapter(kind).validate_python(text)

    def query(self, model: type[M]) -> M:
        with _faults_under("query"):
            return model.model_validate(self._event.get("queryStringParameters") or {})

    def headers(self, model: type[M]) -> M:
        with _faults_under("header"):
            return model.model_validate(self._headers)

    def body(self, model: type[M]) -> M:
        with _faults_under("body"):
            return model.model_validate_json(self._bytes or b"{}", strict=True)

    @cached_property
    def _bytes(self) -> bytes:
        text: str = self._event.get("body") or ""
        if self._event.get("isBase64Encoded"):
            return base64.b64decode(text)
        return text.encode(errors="surrogatepass")


@contextmanager
def _faults_under(*place: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = [
            {
                "loc": [*place, *fault["loc"]],
                "msg": fault["msg"].removeprefix("Value error, "),
                "type": fault["type"],
            }
            for fault in error.errors()[:MAX_REPORTED_FAULTS]
        ]
        raise Refusal(Code.INVALID_REQUEST, faults) from None
