"""Posting pushes side by side, over connections that outlive an invocation."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import cache

import certifi
import pycurl

from pushkeep.channels import answers
from pushkeep.channels.answers import Answer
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

Post = Callable[[Request], Future[Answer]]

_loop = asyncio.SelectorEventLoop()
threading.Thread(target=_loop.run_forever, name="pushes", daemon=True).start()


@contextmanager
def together() -> Iterator[Post]:
    """What is posted in this block leaves at its end: waking the loop for each doubles the CPU.

    Each future then ends within the timeout. A network failure is an answer, not an error.
    """
    timeout, extra_hosts = settings().push_timeout_seconds, settings().extra_push_hosts
    held: list[tuple[Request, Future[Answer]]] = []

    def post(request: Request) -> Future[Answer]:
        answer: Future[Answer] = Future()
        held.append((request, answer))
        return answer

    async def settle(request: Request, answer: Future[Answer]) -> None:
        try:
            pool = _pool(hosts.allowed_by(request.url, extra_hosts))
            answer.set_result(await _post(pool, request, timeout))
        except Exception as error:
            answer.set_exception(error)

    async def settle_all() -> None:
        await asyncio.gather(*(settle(*each) for each in held))

    yield post
    asyncio.run_coroutine_threadsafe(settle_all(), _loop)


@cache
def _pool(allowed_host: str | None) -> pycurl.AsyncCurlMulti:
    """One each: a pool looks up 20 names at a time, so a host whose DNS hangs would fill it."""
    pool = pycurl.AsyncCurlMulti()
    pool.setopt(pycurl.M_MAX_HOST_CONNECTIONS, CONNECTIONS_PER_HOST)
    pool.setopt(pycurl.M_MAXCONNECTS, CONNECTIONS_PER_HOST)
    return pool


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
    return answers.of_push_service(status, _retry_after(head), body)


def _retry_after(head: list[bytes]) -> str | None:
    """libcurl's own reading would cut a long wait to six hours."""
    for line in head:
        name, _, value = line.partition(b":")
        if name.lower() == b"retry-after":
            return value.decode("latin-1").strip()
    return None
