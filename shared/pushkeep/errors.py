"""Every way in which Pushkeep says no."""

from enum import Enum
from typing import Any


class Code(Enum):
    """The stable error codes: the name in lower case, with its status and usual detail."""

    INVALID_TOKEN = 400, "The token is malformed, altered or expired. Use it exactly as received."
    UNAUTHORIZED = 401, "Send a valid access token as 'Authorization: Bearer <token>'."
    MISSING_SCOPE = 403, "The access token lacks the scope that this route needs."
    CLIENT_NOT_ALLOWED = 403, "The token's client is not one of ADMIN_CLIENTS."
    SIGN_IN_REQUIRED = 403, "A guest gets no email. Sign in first."
    GUESTS_OFF = 404, "This stack takes no guests. Its operator can set ALLOW_GUESTS."
    NOT_FOUND = 404, "There is nothing with this id."
    IDEMPOTENCY_CONFLICT = 409, "This Idempotency-Key was used with another body. Use a new key."
    ALREADY_SENT = 409, "The notification has gone out, so it cannot be withdrawn."
    RECIPIENTS_UNKNOWN = 409, "A release before 0.3 sent this broadcast, and kept no recipients."
    SUBSCRIPTION_ENDED = 409, "This subscription has ended. Ask the person to opt in again."
    TOO_MANY_RECORDS = 409, "This browser holds 50 live records. Unsubscribe from one first."
    CLOSURE_IN_PROGRESS = 409, "The account is still being erased. Try again in a minute."
    NOTIFICATION_DELETED = 410, "You deleted this notification."
    ACCOUNT_CLOSED = 410, "The account is closed. Its owner can sign in anew and opt in again."
    BODY_TOO_LARGE = 413, "The body is larger than this route accepts."
    INVALID_REQUEST = 422, "A field is missing or wrong; detail lists each one."
    ENDPOINT_NOT_ALLOWED = 422, "The endpoint must be https on a known push service's host."
    TOO_MANY_CHANGES = (
        429,
        (
            "This person's subscriptions have changed too much today "
            "(10 MB written; for a guest, 256 KB). "
            "Try again after midnight UTC. Turning pushes off still works."
        ),
    )
    TOO_MANY_GUESTS = 429, "Today's new guests have reached NEW_GUESTS_PER_DAY. Try tomorrow."
    INTERNAL_ERROR = 500, "Pushkeep failed. Its operator can find the cause in the logs."
    UNAVAILABLE = 503, "A service that Pushkeep depends on is unavailable. Try again shortly."

    def __init__(self, status: int, detail: str) -> None:
        self.status = status
        self.detail = detail


class Refusal(Exception):
    """An answer for the caller. Its detail never repeats a submitted value."""

    def __init__(
        self,
        code: Code,
        detail: str | list[dict[str, Any]] | None = None,
        *,
        retry_after: int | None = None,
        next_cursor: str | None = None,
    ) -> None:
        super().__init__(code.name.lower())
        self.code = code
        self.detail = detail or code.detail
        self.retry_after = retry_after  # seconds; None: the code's usual wait, if it has one
        self.next_cursor = next_cursor  # where a repeat can go on


def invalid(loc: list[str], msg: str, type: str, code: Code = Code.INVALID_REQUEST) -> Refusal:
    """A 422 for a fault that a model cannot see by itself."""
    return Refusal(code, [{"loc": loc, "msg": msg, "type": type}])


class Unavailable(Exception):
    """Something outside failed for now; the same request may work later."""


class ConfigurationError(Exception):
    """A setting, key or catalogue entry is wrong. The message is one line that names it."""
