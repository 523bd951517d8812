"""Field types that more than one subject validates."""

import re
import threading
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

MAX_TITLE = 200
MAX_BODY = 4000
MAX_LINK_BYTES = 1000
GUEST_ID_PREFIX = "gst_"

# Marks a request's field as words for people to read. See http/surrogates.py.
FREE_TEXT = object()

_NO_CONTROLS = r"^[^\x00-\x1f\x7f]*$"
# Browsers drop tabs and line breaks and read "\" as "/", which can turn a path into a host.
_UNSAFE_IN_LINK = re.compile(r"[\x00-\x1f\x7f\\]")


def check_link(link: str) -> str:
    if len(link.encode()) > MAX_LINK_BYTES:
        raise ValueError(f"a link can have at most {MAX_LINK_BYTES} bytes")
    is_path = link.startswith("/") and not link.startswith("//")
    if _UNSAFE_IN_LINK.search(link) or not (is_path or _is_https_url(link)):
        raise ValueError(
            "a link must be an https URL or a path with one leading slash, "
            "without backslashes or control characters"
        )
    return link


def _is_https_url(link: str) -> bool:
    try:
        return link.lower().startswith("https://") and bool(urlsplit(link).hostname)
    except ValueError:
        return False


def _parse_moment(text: object) -> datetime:
    # Pydantic would read "20300131" as seconds since 1970, a time long past.
    if isinstance(text, str):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            if moment.tzinfo:
                return moment
    raise ValueError("must be a date and time with a zone, such as 2030-01-31T09:00:00Z")


Moment = Annotated[datetime, BeforeValidator(_parse_moment)]
Link = Annotated[str, AfterValidator(check_link)]
UserId = Annotated[str, StringConstraints(min_length=1, max_length=256, pattern=_NO_CONTROLS)]
GuestId = Annotated[str, StringConstraints(pattern=f"^{GUEST_ID_PREFIX}[0-9a-f]{{24}}$")]
Label = Annotated[str, StringConstraints(min_length=1, max_length=128, pattern=_NO_CONTROLS)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}$")]
Severity = Literal["info", "warning", "critical"]
Urgency = Literal["very-low", "low", "normal", "high"]

_building_a_model = threading.RLock()


class Model(BaseModel):
    """Ignores unknown fields, and keeps the values it rejects out of its errors."""

    # A function builds only the validators that it uses, which shortens its cold start.
    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        """One thread at a time: a second build would briefly expose the parent's validator."""
        with _building_a_model:
            return super().model_rebuild(**options)


class ClosedModel(Model):
    """Rejects unknown fields, so that a sender's or an operator's typo is seen."""

    model_config = ConfigDict(extra="forbid")


class Ok(Model):
    status: Literal["ok"] = "ok"
