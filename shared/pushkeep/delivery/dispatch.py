"""Step 3: handing the planned attempts to their channels, which run side by side."""

import contextvars
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from pushkeep.channels.answers import UNREACHABLE, Answer
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.protocol import Channel
from pushkeep.channels.registry import CHANNELS
from pushkeep.channels.targets import Target
from pushkeep.delivery import collapse
from pushkeep.delivery.address import Addressed
from pushkeep.telemetry import log_failure


class Outgoing(NamedTuple):
    channel: Channel
    target: Target
    attempt: Attempt[Any]


def prepare(addressed: Addressed) -> list[Outgoing]:
    """Sends nothing, so a failure here is safe to repeat."""
    channels = {channel.name: channel for channel in CHANNELS}
    outgoing = []
    for entry, target in addressed.plan.to_try:
        channel = channels[entry.channel]
        request = channel.prepare(addressed.notification, addressed.recipient, target)
        attempt = Attempt(addressed.notification, entry, request)
        if channel.collapses and addressed.notification.collapse_key:
            attempt.is_overtaken = partial(_is_overtaken, addressed, target)
        if isinstance(request, Answer):
            attempt.finish(request)
        outgoing.append(Outgoing(channel, target, attempt))
    return outgoing


@contextmanager
def sending(outgoing: Sequence[Outgoing]) -> Iterator[None]:
    """The answers come in while the block runs. Every attempt gets one."""
    unanswered = [each for each in outgoing if not each.attempt.answer.done()]
    with ThreadPoolExecutor(len(CHANNELS)) as pool:
        for channel in CHANNELS:
            if attempts := [each.attempt for each in unanswered if each.channel is channel]:
                pool.submit(contextvars.copy_context().run, _send, channel, attempts)
        yield


def _is_overtaken(addressed: Addressed, target: Target) -> bool:
    """Asked again at the last moment, since a push can wait long for its page or a connection."""
    newer = collapse.successors(addressed.notification, addressed.recipient)
    return any(map(target.is_logged_as, collapse.reached_by(newer, addressed.recipient)))


def _send(channel: Channel, attempts: list[Attempt[Any]]) -> None:
    try:
        channel.send(attempts)
    except Exception as error:
        # Not raised: the other answers must still be logged, or they would be sent again.
        log_failure("A channel failed", error, channel=channel.name)
    finally:
        for attempt in attempts:
            if not attempt.answer.done():
                attempt.finish(UNREACHABLE)
