"""Validating the parts of an HTTP API event into types."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import parse_qs

from pydantic import BaseModel, TypeAdapter, ValidationError

from pushkeep.errors import Code, Refusal, invalid
from pushkeep.http import surrogates

M = TypeVar("M", bound=BaseModel)

MAX_REPORTED_FAULTS = 20
# API Gateway decodes a path before it routes it, so an id with "/" or "?" cannot travel there.
USER_ID = "user_id"
SEE_QUERY = "-"


class Request:
    """An event in payload format 2.0. Powertools' class for it would lengthen every cold start."""

    def __init__(self, event: dict[str, Any]) -> None:
        self._event = event
        # API Gateway lowers the names, but `sam local` need not.
        self._headers: dict[str, str] = {
            name.lower(): value for name, value in (event.get("headers") or {}).items()
        }

    @property
    def bearer_token(self) -> str:
        """Empty if there is none."""
        scheme, _, token = self._headers.get("authorization", "").strip().partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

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
        """A user id may be in the query, with "-" in its place in the path."""
        place = "path"
        text = self._event["pathParameters"][name]
        in_query = self._user_id_in_query(text) if name == USER_ID else None
        if in_query is not None:
            place = "query"
            text = in_query
        with _faults_under(place, name):
            return text if kind is str else TypeAdapter(kind).validate_python(text)

    def query(self, model: type[M]) -> M:
        with _faults_under("query"):
            return model.model_validate(self._event.get("queryStringParameters") or {})

    def headers(self, model: type[M]) -> M:
        with _faults_under("header"):
            return model.model_validate(self._headers)

    def body(self, model: type[M]) -> M:
        sent = self._bytes or b"{}"
        cleaned = surrogates.without_halves(sent)
        with _faults_under("body"):
            body = model.model_validate_json(cleaned, strict=True)
        if cleaned != sent:
            _check_only_free_text_changed(sent, model)
        return body

    def _user_id_in_query(self, in_path: str) -> str | None:
        # queryStringParameters joins repeated values with commas, and an id may hold a comma.
        # surrogateescape has bytes that are not UTF-8 refused later, not read as another id.
        query = self._event.get("rawQueryString", "")
        values = parse_qs(query, keep_blank_values=True, errors="surrogateescape").get(USER_ID)
        if values is None:
            return None
        if in_path != SEE_QUERY:
            message = f"goes only with {SEE_QUERY} in place of the user id in the path"
            raise invalid(["query", USER_ID], message, "extra_forbidden")
        if len(values) > 1:
            raise invalid(["query", USER_ID], "must be given only once", "repeated")
        return str(values[0])

    @cached_property
    def _bytes(self) -> bytes:
        text: str = self._event.get("body") or ""
        if self._event.get("isBase64Encoded"):
            return base64.b64decode(text)
        return text.encode(errors="surrogatepass")


def _check_only_free_text_changed(sent: bytes, model: type[BaseModel]) -> None:
    try:
        places = list(islice(surrogates.halves_outside_free_text(sent, model), MAX_REPORTED_FAULTS))
    except ValueError:
        raise invalid(["body"], "Invalid JSON: misplaced escape", "json_invalid") from None
    message = "holds half of a character (a lone surrogate); do not cut a string inside an emoji"
    faults = [{"loc": ["body", *each], "msg": message, "type": "string_unicode"} for each in places]
    if faults:
        raise Refusal(Code.INVALID_REQUEST, faults)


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
