"""An import from start to end, holding one chunk of the file at a time."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, Field

from pushkeep.keys.api import api_keys
from pushkeep.runtime import concurrently
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.importing import rows
from pushkeep_cli.operate.importing.adoption import Outcome, adopt
from pushkeep_cli.operate.importing.formats import Entry, entries
from pushkeep_cli.operate.report import Report, progress_bar, say

CHUNK = 500
MAX_LISTED = 1000
_MAX_IGNORED = 30
_IMPORTS = (Outcome.IMPORTED, Outcome.IMPORTED_ON_TRUST)
_SKIPS = (Outcome.OTHER_KEYS, Outcome.ENDED, Outcome.ACCOUNT_CLOSED)


class Problem(BaseModel):
    line: int
    item: int | None
    problem: str


class Imported(Report):
    dry_run: bool
    rows: int
    imported: int = 0
    may_be_aliases: int = 0
    already_there: int = 0
    key_corrected: int = 0
    skipped: int = 0
    bad: int = 0
    imported_by_key: dict[str, int] = Field(default_factory=dict)
    ignored_columns: list[str] = Field(default_factory=list)
    problems: list[Problem] = Field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.bad > 0

    def lines(self) -> Iterator[str]:
        corrected = f"{self.key_corrected} moved to another key, " if self.key_corrected else ""
        yield (
            f"{self.rows} row(s): {self.imported} {'to import' if self.dry_run else 'imported'}, "
            f"{self.already_there} already there, {corrected}"
            f"{self.skipped} skipped, {self.bad} bad."
        )
        for version, count in self.imported_by_key.items():
            yield f"{count} on the VAPID key {version}, which must be the one they subscribed with."
        if self.may_be_aliases:
            yield (
                f"{self.may_be_aliases} under a user_id that does not match SUBJECT_PATTERN. If "
                "those are usernames, import subjects instead, or people must opt in again."
            )
        if self.ignored_columns:
            yield f"Columns not read: {', '.join(self.ignored_columns)}."
        if self.dry_run:
            yield "This was a dry run: nothing was written."


def import_file(path: Path, key_version: str | None, *, dry_run: bool) -> Imported:
    if key_version is not None and key_version not in api_keys().vapid_public_keys:
        versions = ", ".join(api_keys().vapid_public_keys)
        raise CommandError(f"--key-version: the stack has {versions}, not {key_version}.")
    # Read through once, so that a broken file is refused before anything is written.
    report = Imported(dry_run=dry_run, rows=sum(1 for _ in entries(path)))
    if not report.rows:
        raise CommandError(f"{path}: there are no rows.")
    run = _Run(report, key_version)
    remaining = entries(path)
    with progress_bar() as bar:
        task = bar.add_task("Checking" if dry_run else "Importing", total=report.rows)
        while chunk := list(islice(remaining, CHUNK)):
            run.take(chunk)
            bar.advance(task, len(chunk))
    return report


@dataclass
class _Run:
    report: Imported
    key_version: str | None

    def take(self, chunk: list[Entry]) -> None:
        parsed = [self._parse(entry) for entry in chunk]
        by_person: dict[str, list[rows.Row]] = {}
        for row in parsed:
            if isinstance(row, rows.Row):
                by_person.setdefault(row.user_id, []).append(row)
        outcomes = dict(zip(by_person, concurrently(self._adopt, by_person.items()), strict=True))
        for entry, row in zip(chunk, parsed, strict=True):
            if not isinstance(row, rows.Row):
                self._count(entry, row)
                continue
            self._count(entry, outcome := next(outcomes[row.user_id]))
            if outcome in _IMPORTS:
                version = row.key_version
                by_key = self.report.imported_by_key
                version = version or api_keys().current_version
                by_key[version] = by_key.get(version, 0) + 1

    def _parse(self, entry: Entry) -> rows.Row | Outcome | str:
        if entry.fault:
            return entry.fault
        try:
            row = rows.parse(entry.fields, self.key_version)
        except rows.Ended:
            return Outcome.ENDED
        except rows.BadRow as fault:
            return str(fault)
        ignored = rows.ignored_columns(entry.fields).union(self.report.ignored_columns)
        self.report.ignored_columns = sorted(ignored)[:_MAX_IGNORED]
        return row

    def _adopt(self, person: tuple[str, list[rows.Row]]) -> Iterator[Outcome]:
        return iter(adopt(*person, dry_run=self.report.dry_run))

    def _count(self, entry: Entry, result: Outcome | str) -> None:
        report = self.report
        if result in _IMPORTS:
            report.imported += 1
            report.may_be_aliases += result is Outcome.IMPORTED_ON_TRUST
        elif result is Outcome.ALREADY_THERE:
            report.already_there += 1
        elif result is Outcome.KEY_CORRECTED:
            report.key_corrected += 1
        else:
            report.skipped += result in _SKIPS
            report.bad += result not in _SKIPS
            text = result.value if isinstance(result, Outcome) else result
            item = f", item {entry.item}" if entry.item else ""
            say(f"line {entry.line}{item}: {text}", sys.stderr)
            if len(report.problems) < MAX_LISTED:
                report.problems.append(Problem(line=entry.line, item=entry.item, problem=text))
