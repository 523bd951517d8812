"""`senders.py NAME`: each request is a Workload, and each answer the number of pushes accepted."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any, TypedDict

import aiohttp
import pywebpush
from py_vapid import Vapid

from benchmarks.measured.protocol import serve
from pushkeep import clock
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.webpush import requests, transport
from pushkeep.notifications import ids
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.log import Delivery, Outcome
from pushkeep.notifications.models import Notification
from pushkeep.settings import settings
from pushkeep.subscriptions import hosts
from pushkeep.subscriptions.routes import Route


class Workload(TypedDict):
    batches: list[list[dict[str, Any]]]  # of subscriptions; a batch is sent at once
    payload: str
    ttl: int
    subject: str
    private_key: str
    public_key: str


Sender = Callable[[Workload], int]


def pushkeep() -> Sender:
    """The calls that a broadcast page makes between its store calls (delivery/dispatch.py)."""

    def send(work: Workload) -> int:
        push = requests.Push(work["payload"].encode(), work["ttl"])
        now = clock.now()
        # Only what the transport asks of a notification.
        fields: dict[str, Any] = {"lifetime": work["ttl"], "broadcast": "benchmark"}
        id = NotificationId(ids.new_position(now), ref="")
        notification = Notification.model_construct(id=id, **fields)
        entry = Delivery(outcome=Outcome.RETRYING, at=now)
        accepted = 0
        for batch in work["batches"]:
            attempts = [
                Attempt(notification, entry, request(push, each, work["private_key"]))
                for each in batch
            ]
            transport.post_all(attempts)
            accepted += sum(each.answer.result().status == 201 for each in attempts)
        return accepted

    def request(push: requests.Push, subscription: dict[str, Any], key: str) -> requests.Request:
        route = Route(endpoint=subscription["endpoint"], **subscription["keys"])
        assert hosts.push_service(route.endpoint, settings().extra_push_hosts)
        return requests.request(push, route, key)

    return send


def webpush_loop() -> Sender:
    def send(work: Workload) -> int:
        options = _pywebpush_options(work)
        return sum(
            pywebpush.webpush(subscription, **options).status_code == 201
            for batch in work["batches"]
            for subscription in batch
        )

    return send


def webpush_async() -> Sender:
    async def open_session() -> aiohttp.ClientSession:
        return aiohttp.ClientSession()

    loop = asyncio.new_event_loop()
    session = loop.run_until_complete(open_session())

    async def send(work: Workload) -> int:
        options = {**_pywebpush_options(work), "aiohttp_session": session}
        accepted = 0
        for batch in work["batches"]:
            calls = [pywebpush.webpush_async(subscription, **options) for subscription in batch]
            accepted += sum(answer.status == 201 for answer in await asyncio.gather(*calls))
        return accepted

    return lambda work: loop.run_until_complete(send(work))


def _pywebpush_options(work: Workload) -> dict[str, Any]:
    return {
        "data": work["payload"],
        "ttl": work["ttl"],
        # Parsed once, which is pywebpush at its fastest.
        "vapid_private_key": Vapid.from_string(work["private_key"]),
        "vapid_claims": {"sub": work["subject"]},
    }


if __name__ == "__main__":
    serve({each.__name__: each for each in (pushkeep, webpush_loop, webpush_async)}[sys.argv[1]])
