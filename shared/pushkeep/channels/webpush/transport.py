"""Posting pushes side by side, over connections that outlive an invocation."""

import asyncio
import os
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

import certifi
import pycurl

from pushkeep.channels import answers
from pushkeep.channels.answers import Answer
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.webpush import responses
from pushkeep.channels.webpush.requests import Request
from pushkeep.settings import settings
from pushkeep.subscriptions import hosts

# Per host and not in all, so that a service that hangs uses up only its own connections.
CONNECTIONS_PER_HOST = 100
KEEP_ALIVE_SECONDS = 50
_EXPLANATION_BYTES = 1024

_OPTIONS = {
    pycurl.CAINFO: os.environ.get("SSL_CERT_FILE") or certifi.where(),
    pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
    pycurl.MAXAGE_CONN: KEEP_ALIVE_SECONDS,
    pycurl.NOSIGNAL: True,
    pycurl.PROXY: "",
    pycurl.USERAGENT: "Pushkeep",
}

_starting = threading.Lock()


class _Pool:
    """One for each host: libcurl looks up 20 names at a time, so one whose DNS hangs fills it."""

    def __init__(self) -> None:
        self.curl = pycurl.AsyncCurlMulti()
        self.curl.setopt(pycurl.M_MAXCONNECTS, CONNECTIONS_PER_HOST)
        # Not libcurl's own limit, under which a push's timeout runs while it waits its turn.
        self.connections = asyncio.Semaphore(CONNECTIONS_PER_HOST)


def post_all(attempts: Sequence[Attempt[Request]]) -> None:
    """Hands them to the event loop together: waking it for each doubles the CPU.

    A network failure is an answer, not an error.
    """
    config = settings()
    timeout = config.push_timeout_seconds

    async def post(attempt: Attempt[Request]) -> None:
        url = attempt.request.url
        pool = _pool(hosts.allowed_by(url, config.extra_push_hosts))
        async with pool.connections:
            start = partial(attempt.start, hosts.origin(url), timeout)
            # A look at the table would hold up every other push on this loop.
            may_post = await asyncio.to_thread(start) if attempt.is_overtaken else start()
            if may_post:
                attempt.finish(await _post(pool.curl, attempt.request, timeout))

    async def post_each() -> list[BaseException | None]:
        return await asyncio.gather(*map(post, attempts), return_exceptions=True)

    with _starting:
        loop = _event_loop()
    for error in asyncio.run_coroutine_threadsafe(post_each(), loop).result():
        if error:
            raise error


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """On a thread of its own, so that all of a batch's jobs share the connections."""
    loop = asyncio.SelectorEventLoop()
    threading.Thread(target=loop.run_forever, name="pushes", daemon=True).start()
    return loop


@cache
def _pool(allowed_host: str | None) -> _Pool:
    return _Pool()


async def _post(pool: pycurl.AsyncCurlMulti, request: Request, timeout: float) -> Answer:
    head: list[bytes] = []
    explanation = bytearray()

    def keep(chunk: bytes) -> int:
        explanation.extend(chunk)
        return len(chunk) if len(explanation) <= _EXPLANATION_BYTES else 0  # 0 hangs up

    options = _OPTIONS | {
        pycurl.URL: request.url,
        # As it was written: libcurl would drop dot segments and change the case of escapes.
        pycurl.REQUEST_TARGET: "/" + request.url.split("/", 3)[3],
        pycurl.HTTPHEADER: [f"{name}: {value}" for name, value in request.headers.items()],
        pycurl.POSTFIELDS: request.body,
        pycurl.TIMEOUT_MS: round(timeout * 1000),
        pycurl.HEADERFUNCTION: head.append,
        pycurl.WRITEFUNCTION: keep,
    }
    with closing(pycurl.Curl()) as curl:
        for option, value in options.items():
            curl.setopt(option, value)
        failure = answers.UNREACHABLE
        try:
            await pool.perform(curl)
        except pycurl.error as error:
            # Not logged: its text can hold the endpoint.
            if error.args[0] == pycurl.E_OPERATION_TIMEDOUT:
                failure = answers.TIMED_OUT
        status = curl.getinfo(pycurl.RESPONSE_CODE)
    # A status stands even if the rest never comes. Only a 400 needs its body to be understood.
    if status < 200:
        return failure
    body = bytes(explanation) if status == 400 else b""
    return responses.read(status, _retry_after(head), body)


def _retry_after(head: list[bytes]) -> str | None:
    """libcurl's own reading would cut a long wait to six hours."""
    for line in head:
        name, _, value = line.partition(b":")
        if name.lower() == b"retry-after":
            return value.decode("latin-1").strip()
    return None
