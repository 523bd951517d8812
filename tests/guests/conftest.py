import pytest


@pytest.fixture(autouse=True)
def guests_allowed(stack):
    stack.set(ALLOW_GUESTS=True, DEFAULT_MAX_PER_DAY=10)


@pytest.fixture
def guest(stack, guests_allowed):
    return stack.guest()
