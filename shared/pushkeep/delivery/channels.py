"""From a target to something ready to send. Whatever can fail on our side fails here, unsent."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property

from cryptography.exceptions import InvalidTag

from pushkeep import clock
from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.answers import Answer
from pushkeep.channels.email import emails, ses
from pushkeep.channels.webpush import requests, transport
from pushkeep.delivery import payload
from pushkeep.delivery.plan import Target
from pushkeep.keys.delivery import delivery_keys, vapid_private_key
from pushkeep.notifications.models import Notification
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings
from pushkeep.subscriptions import hosts, routes
from pushkeep.subscriptions.models import Browser

Send = Callable[[], Future[Answer]]
# Given the service (a push origin, or "email"), makes the send or answers in its place.
Gate = Callable[[str, Send], Future[Answer]]


def always_send(service: str, send: Send) -> Future[Answer]:
    return send()


@dataclass
class Channels:
    notification: Notification
    ref: str  # of the participant whose browsers and address these are
    preferences: Preferences
    gate: Gate
    post: transport.Post

    def prepare(self, target: Target) -> Send:
        if target.browser:
            return self._prepare_push(target.browser, target.key_version)
        letter = emails.notification(self.ref, self.preferences, *self._preview)
        return lambda: self.gate("email", lambda: known_answer(ses.send(letter)))

    def _prepare_push(self, browser: Browser, key_version: str) -> Send:
        private_key = vapid_private_key(key_version)
        if private_key is None:
            return lambda: known_answer(Answer("rejected", "key_retired"))
        try:
            route = routes.unseal(self.ref, browser, delivery_keys().opener)
        except InvalidTag:
            return lambda: known_answer(Answer("rejected", "route_unreadable"))
        if hosts.push_service(route.endpoint, settings().extra_push_hosts) is None:
            return lambda: known_answer(Answer("rejected", "endpoint_not_allowed"))
        request = requests.request(self._push, route, private_key)
        return lambda: self.gate(hosts.origin(route.endpoint), lambda: self.post(request))

    @cached_property
    def _preview(self) -> payload.Preview:
        catalog = get_catalog()
        return payload.preview(self.notification, self.preferences.language(catalog), catalog)

    @cached_property
    def _push(self) -> requests.Push:
        remaining = (self.notification.deliver_by - clock.now()).total_seconds()
        return requests.Push(
            payload=payload.push_payload(self.notification, self._preview),
            ttl=max(1, math.ceil(remaining)),  # Windows refuses 0
            urgency=self.notification.urgency,
            topic=payload.topic(self.notification),
        )


def known_answer(answer: Answer) -> Future[Answer]:
    future: Future[Answer] = Future()
    future.set_result(answer)
    return future
