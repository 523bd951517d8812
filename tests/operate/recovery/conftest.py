import pytest
from tests.operate import verifying
from tests.operate.recovery.backups import Backups

verify = verifying.verify


@pytest.fixture
def backups(stack, monkeypatch, tmp_path):
    monkeypatch.setattr("typer.get_app_dir", lambda name: tmp_path / name)
    made = Backups(stack)
    yield made
    made.clear()
