"""The stack's public API, called as a page or a service worker calls it."""

import asyncio
from typing import NamedTuple

from aiohttp import ClientError, ClientSession
from pydantic import BaseModel, ValidationError

from pushkeep.settings import settings
from pushkeep_cli.operate.verify.steps import DOCTOR, Failure

LOGS = "Look in the stack's log group, where the function names the cause."
_ADDRESS = "If this is a custom domain, check its DNS record, certificate and API mapping."
_THROTTLED = "Check the API's throttle, and the account's Lambda concurrency."


class _ErrorBody(BaseModel):
    code: str


class Answer(NamedTuple):
    request: str
    status: int
    code: str | None = None  # of one of Pushkeep's own errors

    def failure(self, mend: str | None = None) -> Failure:
        cause = f"{self.request} answered {self.status}{f' ({self.code})' if self.code else ''}."
        return Failure(cause, mend or self._usual_mend())

    def _usual_mend(self) -> str:
        if self.code:
            return LOGS
        if self.status in (429, 503):
            return f"The request did not reach its function. {_THROTTLED}"
        if self.status >= 500:
            return f"The function did not start, or timed out. {LOGS} {DOCTOR}"
        return f"This answer is not Pushkeep's. {_ADDRESS}"


class Api:
    def __init__(self, session: ClientSession, timeout: float) -> None:
        self._session = session
        self._timeout = timeout
        self.url = (settings().api_url or "").rstrip("/")

    async def call(
        self, method: str, path: str, *, body: object = None, token: str | None = None
    ) -> Answer:
        url = self.url + path
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            async with (
                asyncio.timeout(self._timeout),
                # A redirect must not take the token to another address.
                self._session.request(
                    method, url, json=body, headers=headers, allow_redirects=False
                ) as response,
            ):
                content = await response.read()
        except TimeoutError:
            cause = f"{method} {url} got no answer within {self._timeout:g} s."
            raise Failure(cause, f"{LOGS} {_ADDRESS}") from None
        except (ClientError, OSError, ValueError) as error:
            raise Failure(f"{method} {url} got no answer: {error}", _ADDRESS) from None
        # A page that answers 200 to everything must not pass for the API.
        if response.status == 200 and response.content_type != "application/json":
            raise Failure(f"{method} {url} answered 200, but not with JSON.", _ADDRESS)
        return Answer(f"{method} {url}", response.status, _error_code(content))


def _error_code(content: bytes) -> str | None:
    try:
        return _ErrorBody.model_validate_json(content).code
    except ValidationError:
        return None
