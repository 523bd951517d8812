import pytest

from pushkeep.broadcasts import fan_out, models


@pytest.fixture
def small_pages(monkeypatch):
    """Pages of two and steps of four, so that a handful of people cross every boundary."""
    monkeypatch.setattr(models, "PAGE_SIZE", 2)
    monkeypatch.setattr(fan_out, "STEP", 4)
