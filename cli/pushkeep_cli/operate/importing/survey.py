"""The pass through the whole file before anything is written. What is in doubt stops the import."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.importing import marks, opt_outs, suggestions
from pushkeep_cli.operate.importing.duplicates import Duplicates
from pushkeep_cli.operate.importing.formats import Entry, entries
from pushkeep_cli.operate.importing.layouts import PLAIN
from pushkeep_cli.operate.importing.mapping import Mapping
from pushkeep_cli.operate.importing.names import HIDDEN
from pushkeep_cli.operate.importing.reading import Reading, Unread, read
from pushkeep_cli.operate.importing.values import BadRow, TooDeep, is_null
from pushkeep_cli.operate.report import progress_bar

MAX_COLUMNS = 100  # of each list; JSON can have new names in every row
_MAX_COMPARED = 1000


@dataclass
class _Suspect:
    evidence: str
    shapes: set[suggestions.Shape] = field(default_factory=set)


class Survey:
    def __init__(self, mapping: Mapping, duplicates: Duplicates) -> None:
        self.rows = 0
        self.unread: set[str] = set()
        self._mapping = mapping
        self._duplicates = duplicates
        self._layout = PLAIN
        self._fields: set[str] = set()
        self._options_used: set[str] = set()
        self._suspects: dict[str, _Suspect] = {}
        self._first_fault: str | None = None
        self._said_live_first: dict[str, bool] = {}  # by column
        self._answers: dict[str, set[str]] = {}  # by column: "yes", "no" or "empty"
        self._user_types: dict[str, int] = {}  # the first two, each with its first line

    def run(self, path: Path, *, guests: bool) -> None:
        """Raises CommandError unless the file can be imported."""
        with progress_bar() as bar:
            task = bar.add_task("Reading the file", total=None)
            for entry in entries(path, self._mapping.is_header):
                try:
                    self._take(entry, read(entry, self._mapping))
                except TooDeep as error:
                    raise CommandError(
                        f"{path}: line {entry.line}: {error.column} holds {error}. "
                        f"To leave it unread, give --ignore {shlex.quote(error.column or '')}."
                    ) from None
                bar.advance(task)
        if objection := next(self._objections(guests), None):
            raise CommandError(f"{path}: {objection}")

    def _take(self, entry: Entry, reading: Reading) -> None:
        self.rows += 1
        self._fields |= reading.fields_with_a_column
        self._options_used |= reading.options_used
        if entry.fault and not self._first_fault:
            self._first_fault = f"line {entry.line}: {entry.fault}."
        if reading.layout is not PLAIN:
            self._layout = reading.layout
        if _may_have_ended(reading.marks):
            self._duplicates.note_opt_out(reading)
        if reading.is_other_channel:
            return
        if reading.all("user_id"):
            self._duplicates.note_user(reading)
        user_type = reading.first("user_type")
        if user_type is not None and len(self._user_types) < 2:
            self._user_types.setdefault(str(user_type), entry.line)
        for column, value in reading.switches if not entry.fault else ():
            self._answers.setdefault(column.name, set()).add(_answer(value))
        for each in reading.unread:
            if each.column.name and len(self.unread) < MAX_COLUMNS:
                self.unread.add(each.column.name)
            # In a row with too many cells, the values are under the wrong names.
            if not each.is_settled and not entry.fault:
                self._inspect(each, entry.line)

    def _inspect(self, unread: Unread, line: int) -> None:
        column = unread.column
        suspect = self._suspects.get(column.name)
        if suspect is None and len(self._suspects) < MAX_COLUMNS:
            if opt_outs.name_suggests(column.path):
                suspect = self._suspects[column.name] = _Suspect("by its name")
            elif opt_outs.value_suggests(column.path, unread.value) or self._differs(unread):
                suspect = self._suspects[column.name] = _Suspect(f"by its value on line {line}")
        if suspect and (shape := suggestions.shape_of(unread.value)):
            suspect.shapes.add(shape)

    def _differs(self, unread: Unread) -> bool:
        """Whether the column says `active` or the like in some rows, and not in others."""
        says_live = opt_outs.says_live(unread.value)
        if len(self._said_live_first) < _MAX_COMPARED:
            self._said_live_first.setdefault(unread.column.name, says_live)
        return self._said_live_first.get(unread.column.name, says_live) != says_live

    def _objections(self, guests: bool) -> Iterator[str]:
        if not self.rows:
            yield "there are no rows."
        if self._first_fault and not self._fields:
            yield self._first_fault
        for key, option in self._mapping.options.items():
            if key not in self._options_used:
                yield f"{option}: the file has no such column.{self._unread_sentence()}"
        if missing := self._missing(guests):
            advice = self._layout.advice or f"give --map {missing[0]}=COLUMN"
            if missing == ["user_id"]:
                advice += ", or --guests if these subscribers have no account"
            yield f"no column holds {', '.join(missing)}; {advice}.{self._unread_sentence()}"
        if self._suspects:
            yield "\n".join(self._about_suspects())
        for name, answers in self._answers.items():
            if answers == {"yes", "empty"}:
                yield (
                    f"nothing was imported, since {name} says yes in some rows, is empty in others "
                    f"and never says no. If empty means no, give --map "
                    f"{shlex.quote(f'active={name}')}; otherwise --ignore {shlex.quote(name)}. "
                    "Either replaces any other option for that column."
                )
        if len(self._user_types) > 1:
            first, second = self._user_types.values()
            yield (
                f"subscribable_type differs between lines {first} and {second}, so one id may be "
                "two people. Export one type, or if ids are unique across types, give "
                "--ignore subscribable_type."
            )

    def _missing(self, guests: bool) -> list[str]:
        needed = [] if guests else ["user_id"]
        if "subscription" not in self._fields:
            needed += ["endpoint"] if "keys" in self._fields else ["endpoint", "p256dh", "auth"]
        return [name for name in needed if name not in self._fields]

    def _unread_sentence(self) -> str:
        # If some names are secrets, the header may be a row, and the other names its values.
        if not self.unread or HIDDEN in self.unread:
            return ""
        return f" Columns not read: {', '.join(sorted(self.unread))}."

    def _about_suspects(self) -> Iterator[str]:
        yield "nothing was imported, since these columns are not read and may mark opt-outs."
        for name, suspect in self._suspects.items():
            yield f"  {name or 'A column with no name'}, {suspect.evidence}. Give one of:"
            fields = suggestions.likely_fields(name, suspect.shapes)
            yield from (f"    {option}" for option in suggestions.options_for(name, fields))
        if any(HIDDEN in name for name in self._suspects):
            yield f"{HIDDEN} stands for any name that is not shown, since it may be a secret."
        yield f"A column can be mapped to any of {', '.join(suggestions.MEANINGS)}."


def _answer(value: object) -> str:
    if is_null(value):
        return "empty"
    return "no" if _may_have_ended([("active", value)]) else "yes"


def _may_have_ended(row_marks: list[tuple[str, object]]) -> bool:
    try:
        return marks.has_ended(row_marks)
    except BadRow:
        return True
