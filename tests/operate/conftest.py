import json
import sys
from typing import NamedTuple

import pytest
from botocore.exceptions import ClientError
from tests.operate.files import saved

from pushkeep import runtime
from pushkeep_cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `pushkeep` with exactly these arguments."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["pushkeep", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Ran(1, out, err + code) if isinstance(code, str) else Ran(code or 0, out, err)

    return run


@pytest.fixture
def pushkeep(stack, command, monkeypatch):
    """Runs a command on the test's stack, and checks its exit status."""
    monkeypatch.setattr("pushkeep.keys.rotation.sleep", stack.skip)

    def run(*arguments, status=0):
        ran = command(*arguments, "--local", stack.url)
        assert ran.status == status, ran
        stack.skip(30)  # The command's time passed for the stack too.
        return ran

    return run


@pytest.fixture
def load(pushkeep, tmp_path):
    """Imports rows as JSON Lines, or text under the given name."""

    def run(content, *options, name="old.jsonl", status=0):
        return pushkeep("import", saved(tmp_path, content, name), "--json", *options, status=status)

    return run


@pytest.fixture
def before_call(stack):
    """Runs an action just before the nth such AWS call. By default that call fails.

    Gives a list that grows with each such call.
    """
    registered = []

    def fail():
        raise ClientError({"Error": {"Code": "InternalFailure", "Message": "Injected"}}, "Call")

    def register(operation, action=fail, nth=1):
        seen = []

        def hook(**_):
            seen.append(operation)
            if len(seen) == nth:
                action()

        registered.append((f"before-call.*.{operation}", hook))
        stack.session.events.register(*registered[-1])
        runtime.cold_start()
        return seen

    yield register
    for each in registered:
        stack.session.events.unregister(*each)
