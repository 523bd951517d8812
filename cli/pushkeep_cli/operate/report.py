"""A command's result, as text for a person or JSON for a script."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, TextIO

from pydantic import BaseModel
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, Task, TaskID

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LINES = 10


class Report(BaseModel):
    @property
    def failed(self) -> bool:
        return False

    def lines(self) -> Iterable[str]:
        raise NotImplementedError

    def show(self, stream: TextIO, as_json: bool) -> None:
        if as_json:
            print(self.model_dump_json(indent=2, by_alias=True, ensure_ascii=True), file=stream)
        else:
            for line in self.lines():
                say(line, stream)


def say(line: str, stream: TextIO) -> None:
    """Stored text may hold terminal escapes, or letters that this terminal lacks."""
    encoding = stream.encoding or "utf-8"
    visible = _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", line)
    print(visible.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def progress_bar() -> Progress:
    """On standard error: a bar on a terminal, and elsewhere a line now and then."""
    console = Console(stderr=True, soft_wrap=True)
    # FORCE_COLOR, which many CI jobs set, makes rich take a log for a terminal.
    if not (sys.stderr.isatty() and console.is_interactive):
        return _ProgressLines(console)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )


class _ProgressLines(Progress):
    """For a log. A run that ends before the first line is due prints nothing."""

    def __init__(self, console: Console) -> None:
        super().__init__(console=console, disable=True)
        self._last_line_at = self.get_time()
        self._printed: dict[TaskID, float] = {}  # the count in each task's last line

    def advance(self, task_id: TaskID, advance: float = 1) -> None:
        self.update(task_id, advance=advance)

    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        if self.get_time() - self._last_line_at >= _SECONDS_BETWEEN_LINES:
            self._print(next(task for task in self.tasks if task.id == task_id))

    def stop(self) -> None:
        """Says how far it came, so that a log does not end on an earlier count."""
        for task in self.tasks:
            if task.id in self._printed and self._printed[task.id] != task.completed:
                self._print(task)

    def _print(self, task: Task) -> None:
        count = f"{task.completed:,.0f}"
        if task.total and task.completed <= task.total:  # DynamoDB's count can be hours old.
            count += f" of {task.total:,.0f} ({int(100 * task.completed / task.total)}%)"
        elapsed = timedelta(seconds=int(task.elapsed or 0))
        say(f"{task.description}: {count} after {elapsed}", sys.stderr)
        self._last_line_at = self.get_time()
        self._printed[task.id] = task.completed
