"""Running other people's programs, with none of this machine's settings or credentials."""

import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.browser.waiting import eventually

from pushkeep_cli.local.network import LOOPBACK, listen

TOOLS = Path(__file__).parents[2] / ".tools"


def free_port():
    with listen(LOOPBACK, 0) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, environment, log):
    """Runs a server that listens on `port`. It ends with this process, even if that is killed."""
    with log.open("w") as output:
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command],
            env={"PATH": os.environ["PATH"], **environment},
            cwd=log.parent,
            stdout=output,
            stderr=output,
        )

    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    try:
        eventually(is_listening)
        yield
    finally:
        process.kill()
        process.wait()


def run(command, folder, environment):
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout
