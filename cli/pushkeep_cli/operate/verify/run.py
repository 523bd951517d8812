"""The order of things, and the promise that erasure comes whatever else happens."""

import asyncio
import os
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from aiohttp import ClientSession, ClientTimeout

from pushkeep_cli.operate.verify import round_trip, signed_in
from pushkeep_cli.operate.verify.api import Api
from pushkeep_cli.operate.verify.browser import Browser
from pushkeep_cli.operate.verify.participant import Throwaway
from pushkeep_cli.operate.verify.steps import Failure, Steps, Verified

# Not every system has all three.
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def verify(steps: Steps, push_service_url: str, token: str | None, timeout: float) -> Verified:
    participant = Throwaway()
    # aiohttp takes the proxy from the environment only together with the logins of ~/.netrc.
    os.environ["NETRC"] = os.devnull

    async def work() -> None:
        async with ClientSession(timeout=ClientTimeout(), trust_env=True) as session:
            api = Api(session, timeout)
            browser = Browser(session, push_service_url, timeout)
            try:
                with suppress(Failure):
                    await round_trip.push(steps, browser, participant, api, timeout)
            finally:
                _erase(steps, participant)
                await browser.close()
            if token:
                with suppress(Failure):
                    await signed_in.read(steps, api, token)

    return _run(work(), steps, participant)


def erase_only(steps: Steps, id: str) -> Verified:
    participant = Throwaway.left_behind(id)

    async def work() -> None:
        _erase(steps, participant)

    return _run(work(), steps, participant)


def _erase(steps: Steps, participant: Throwaway) -> None:
    if participant.may_be_stored:
        with suppress(Failure):
            round_trip.erase(steps, participant)


def _run(work: Coroutine[Any, Any, None], steps: Steps, participant: Throwaway) -> Verified:
    """A signal cancels the work at its next `await`. Erasure has none, so no signal cuts it."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)

        def cancel(*_: object) -> None:
            loop.call_soon_threadsafe(task.cancel)

        handlers = {each: signal.signal(each, cancel) for each in _STOP_SIGNALS}
        try:
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(task)
        finally:
            for each, handler in handlers.items():
                signal.signal(each, handler)
    left_behind = participant.id if participant.may_be_stored else None
    return steps.report(left_behind=left_behind, interrupted=task.cancelled())
