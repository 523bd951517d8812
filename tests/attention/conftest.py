import pytest
from tests.attention.collaboration import member, use_catalog


@pytest.fixture
def ada(stack):
    use_catalog(stack)
    return member(stack)
