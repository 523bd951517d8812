"""Fixtures for the tests of `pushkeep verify`."""

import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest
from werkzeug.wrappers import Request

from pushkeep_cli.local.network import LOOPBACK, Server, listen, url_of

STEPS = ["connect", "register", "subscribe", "send", "deliver", "decrypt", "click", "erase"]


def closed_port():
    with listen(LOOPBACK, 0) as closed:
        return url_of(closed)


@contextmanager
def working(stack, first=lambda channel: None, then=None):
    """Plays Lambda while a command runs. `first` gets the new channel before any worker does."""
    stopped = threading.Event()

    def work():
        while not stack.messages():
            if stopped.wait(0.01):
                return
        first([*stack.push_service.relay.channels.values()][-1])
        last = time.monotonic()
        while not stopped.wait(0.01):
            stack.skip(time.monotonic() - last)
            last = time.monotonic()
            (then or stack.drain)()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@pytest.fixture
def verify(stack, command, monkeypatch):
    """Runs the command on the test's stack, and checks its exit status."""
    monkeypatch.delenv("PUSHKEEP_TOKEN", raising=False)
    # Should a change ever make the command fall back on Mozilla, it must not get there.
    nowhere = closed_port().replace("http", "ws")
    monkeypatch.setattr("pushkeep_cli.operate.verify.command.MOZILLA_URL", nowhere)

    def run(*arguments, status=0, **worker):
        monkeypatch.setattr(sys, "__stdout__", sys.stdout)
        choice = [] if "--stack" in arguments else ["--local", stack.url]
        with working(stack, **worker):
            ran = command("verify", *arguments, *choice)
        assert ran.status == status, ran
        stack.skip(30)  # The command's time passed for the stack too.
        return ran

    return run


@pytest.fixture
def serve():
    """Gives the URL of a new server that answers with `answer(request)`."""
    with ExitStack() as servers:

        def start(answer):
            server = Server(listen(LOOPBACK, 0), Request.application(answer))
            return servers.enter_context(closing(server)).url

        yield start


def fault(ran):
    """The one step that failed."""
    (step,) = [each for each in ran.json["steps"] if each["status"] == "fault"]
    return step


def assert_only_a_marker_is_left(stack):
    (marker,) = stack.items()
    assert marker["closure"]["erased_at"]
    assert marker["ttl"]
    assert "pushkeep-verify" not in stack.dump()
