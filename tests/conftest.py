"""Fixtures for every test. `tests/support/harness.py` is the manual."""

import os

import pytest

# The command has AWS's native signer and the layer has not. Most tests are of the layer.
os.environ["BOTO_DISABLE_CRT"] = "true"
pytest.register_assert_rewrite("tests.support")

from tests.support.harness import Harness  # noqa: E402

pytest_plugins = ["tests.reliability.strict_aws"]


def pytest_configure(config):
    """Keeps each worker on one core: its threads share the GIL, and waking across cores is slow."""
    if hasattr(config, "workerinput") and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        number = int(config.workerinput["workerid"].removeprefix("gw"))
        os.sched_setaffinity(0, {cores[number % len(cores)]})


@pytest.fixture(scope="session")
def _harness(tmp_path_factory):
    with Harness(tmp_path_factory.mktemp("stack")) as harness:
        yield harness


@pytest.fixture
def stack(_harness):
    """An empty stack with the template's settings, its clock at START."""
    _harness.reset()
    yield _harness
    _harness.check_nothing_went_wrong()


@pytest.fixture
def ada(stack):
    """A participant whose subject is a UUID and whose alias is `ada`."""
    return stack.participant(alias="ada")


@pytest.fixture
def bob(stack):
    return stack.participant(alias="bob")


@pytest.fixture
def sender(stack):
    return stack.sender()


@pytest.fixture
def admin(stack):
    return stack.admin()
