"""Keeping a service that has stopped answering out of the broadcast queue.

A page waits for all its answers, so one silent service would add a timeout to every page. After
one timeout, this container leaves that service's sends to the retry queue, which tries them at
once. Nothing is held back, so a false alarm costs only the detour.
"""

from concurrent.futures import Future
from datetime import datetime, timedelta

from pushkeep import clock
from pushkeep.channels.answers import DIVERTED, TIMED_OUT, Answer
from pushkeep.delivery.channels import Send, known_answer
from pushkeep.runtime import per_container

DIVERT_FOR = timedelta(minutes=5)


def divert_if_silent(service: str, send: Send) -> Future[Answer]:
    diverted = _diverted_until()
    if clock.now() < diverted.get(service, clock.EPOCH):
        return known_answer(DIVERTED)

    def note(done: Future[Answer]) -> None:
        if done.result() == TIMED_OUT:
            diverted[service] = clock.now() + DIVERT_FOR

    pending = send()
    pending.add_done_callback(note)
    return pending


@per_container
def _diverted_until() -> dict[str, datetime]:
    return {}
