"""How long the running invocation has before Lambda ends it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class LambdaContext(Protocol):
    def get_remaining_time_in_millis(self) -> int: ...


_context: ContextVar[LambdaContext | None] = ContextVar("lambda_context", default=None)


@contextmanager
def of(context: LambdaContext) -> Iterator[None]:
    token = _context.set(context)
    try:
        yield
    finally:
        _context.reset(token)


def seconds_left() -> float:
    context = _context.get()
    return context.get_remaining_time_in_millis() / 1000 if context else math.inf
