import os
import pty
import sys

import pytest

from pushkeep_cli.operate.report import progress_bar


@pytest.fixture
def run(monkeypatch):
    """Advances a task by 100 for each step, and each step takes 4 seconds."""
    seconds = [0]
    monkeypatch.setattr("rich.console.monotonic", lambda: seconds[0])

    def run(steps, total, by_update=False):
        with progress_bar() as bar:
            task = bar.add_task("Importing", total=total)
            for step in range(1, steps + 1):
                seconds[0] += 4
                if by_update:
                    bar.update(task, completed=100 * step)
                else:
                    bar.advance(task, 100)

    return run


def test_a_short_run_logs_nothing(run, capsys):
    run(2, total=200)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("by_update", [False, True])
def test_a_long_run_logs_plain_lines_and_its_last_count(run, capsys, monkeypatch, by_update):
    monkeypatch.setenv("FORCE_COLOR", "1")
    run(7, total=700, by_update=by_update)
    assert capsys.readouterr() == (
        "",
        "Importing: 300 of 700 (42%) after 0:00:12\n"
        "Importing: 600 of 700 (85%) after 0:00:24\n"
        "Importing: 700 of 700 (100%) after 0:00:28\n",
    )


@pytest.mark.parametrize("total", [None, 0, 250])
def test_a_total_that_is_unknown_or_too_low_is_left_out(run, capsys, total):
    run(3, total=total)
    assert capsys.readouterr().err == "Importing: 300 after 0:00:12\n"


@pytest.mark.parametrize(("term", "has_bar"), [("xterm", True), ("dumb", False)])
def test_a_terminal_gets_a_bar_if_it_can_draw_one(run, monkeypatch, term, has_bar):
    screen, device = pty.openpty()
    with os.fdopen(device, "w", encoding="utf-8") as terminal, monkeypatch.context() as patch:
        patch.setenv("TERM", term)
        patch.setattr(sys, "stderr", terminal)
        run(3, total=300)
        print("end", file=terminal)
        shown = b""
        while b"end" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert (b"300/300" in shown) == has_bar
    assert (b"300 of 300" in shown) != has_bar


@pytest.mark.slow
def test_a_long_export_keeps_its_progress_out_of_the_json(pushkeep, ada, tmp_path, monkeypatch):
    ada.subscribe()
    monkeypatch.setattr("pushkeep_cli.operate.report._SECONDS_BETWEEN_LINES", 0)
    ran = pushkeep("export", tmp_path / "all.csv", "--json")
    assert ran.json["rows"] == 1
    assert ran.err.startswith("Reading participants: 1 after 0:00:")
