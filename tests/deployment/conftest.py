import pytest
from tests.operate.conftest import command  # noqa: F401


@pytest.fixture
def team(command, tmp_path, monkeypatch):  # noqa: F811
    """The current folder, as `pushkeep init` leaves it."""
    folder = tmp_path / "notifications"
    assert command("init", folder).status == 0
    monkeypatch.chdir(folder)
    return folder
