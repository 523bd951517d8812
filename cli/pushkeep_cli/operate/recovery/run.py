"""A restore from start to end, a page at a time, with its position kept in a file."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer
from botocore.exceptions import ClientError
from pydantic import BaseModel, Field, ValidationError

from pushkeep import clock
from pushkeep.fields import GUEST_ID_PREFIX
from pushkeep.participants import store as participants
from pushkeep.runtime import concurrently
from pushkeep.table import reads
from pushkeep.table.items import Item, key_of, partition
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.recovery import checks, closed_list, rules, tables
from pushkeep_cli.operate.recovery.copying import Outcome, Outcomes, Restore
from pushkeep_cli.operate.recovery.kinds import Kind, kind_of
from pushkeep_cli.operate.recovery.tables import Table, patiently
from pushkeep_cli.operate.report import Report, progress_bar, say, table

MAX_LISTED = 1000
_PASSES = 3
# The stack may have lost more since, on the pages that are done.
_POSITION_LASTS = timedelta(days=1)


class Restored(Report):
    source: str
    dry_run: bool
    resumed: bool = False
    items: dict[str, Counter[Outcome]] = Field(default_factory=dict)  # by kind
    unreadable: list[str] = Field(default_factory=list)
    listed_as_closed: int = 0
    listed_but_not_found: int = 0

    @property
    def failed(self) -> bool:
        return bool(self.unreadable)

    def lines(self) -> Iterator[str]:
        counts = {**dict(sorted(self.items.items())), "total": sum(self.items.values(), Counter())}
        header = [name.replace("_", " ").upper() for name in ("kind", *Outcome)]
        rows = [(kind, *(each[outcome] for outcome in Outcome)) for kind, each in counts.items()]
        yield from table(header, rows)
        if self.listed_as_closed:
            yield (
                f"{self.listed_as_closed} account(s) listed as closed, "
                f"of which {self.listed_but_not_found} not in {self.source}."
            )
        if self.failed:
            yield "Unreadable items are damaged, in either table, or from a later release."
        if self.dry_run:
            yield "This was a dry run: nothing was written."
        elif not self.failed:
            yield f"Delete {self.source} once you have checked the result: no closure reaches it."


class _Position(BaseModel):
    report: Restored
    started_at: int
    saved_at: datetime = clock.EPOCH
    passes_done: int = 0
    after: Item | None = None
    scanned: int = 0


class _Listed(NamedTuple):
    ref: str  # of the person whom the source means by the id
    is_found: bool


def restore(name: str, closed: Path | None, *, dry_run: bool) -> Restored:
    user_ids = closed_list.read(closed) if closed else {}
    source = tables.source(name)
    own = tables.own()
    advice = "If its stack was deleted, take over that stack's keys first: `pushkeep adopt-keys`."
    checks.check_keys(source, "the stack's", advice)
    if closed is None:
        checks.check_closures_are_known(source, own)
    accounts = concurrently(partial(_look_up, source), user_ids.items())
    listed = frozenset(each.ref for each in accounts)

    file = None if dry_run else _position_file(source, own, listed)
    position = _load(file) if file else None
    if position:
        position.report.resumed = True
        say("Going on from where the last run stopped.", sys.stderr)
    else:
        report = Restored(source=source.name, dry_run=dry_run)
        position = _Position(report=report, started_at=clock.to_millis(clock.now()))
    position.report.listed_as_closed = len(accounts)
    position.report.listed_but_not_found = sum(not each.is_found for each in accounts)
    try:
        _copy(Restore(source.name, listed, position.started_at, dry_run), source, position, file)
    except BaseException as error:
        if isinstance(error, ClientError):
            tables.source(name)  # Says so if the table has been deleted.
        if file:
            say("The restore is not finished. The same command goes on from here.", sys.stderr)
        raise
    if file:
        file.unlink(missing_ok=True)
    return position.report


def _copy(restore: Restore, source: Table, position: _Position, file: Path | None) -> None:
    _save(position, file)
    with progress_bar() as bar:
        task = bar.add_task("Restoring", total=_PASSES * source.item_count or None)
        while position.passes_done < _PASSES:
            items, after = patiently(partial(tables.page, source, position.after))
            wanted = [item for item in items if _pass_of(item) == position.passes_done]
            outcomes = patiently(partial(rules.restore_all, restore, wanted))
            _count(position.report, wanted, outcomes)
            position.after = after
            position.scanned += len(items)
            if after is None:
                position.passes_done += 1
            _save(position, file)
            bar.update(task, completed=position.scanned)


def _pass_of(item: Item) -> int:
    """The stack sends meanwhile: blocks come before addresses, and people before broadcasts."""
    kind = kind_of(item)
    if kind is Kind.MAILBOX:
        return 0
    return 1 if kind and kind.is_personal else 2


def _count(report: Restored, items: list[Item], outcomes: Outcomes) -> None:
    for item in items:
        kind = kind_of(item)
        key = key_of(item)
        counts = report.items.setdefault(kind.name.lower() if kind else "unknown", Counter())
        counts[outcomes[key]] += 1
        if outcomes[key] is Outcome.UNREADABLE and len(report.unreadable) < MAX_LISTED:
            report.unreadable.append(" ".join(key))
            say(f"Unreadable: {' '.join(key)}", sys.stderr)


def _look_up(source: Table, entry: tuple[str, int]) -> _Listed:
    user_id, line = entry
    ref = participants.ref_for(user_id)
    if user_id.startswith(GUEST_ID_PREFIX) and _holds(source, participants.guest_ref(user_id)):
        return _Listed(participants.guest_ref(user_id), is_found=True)
    try:
        if _holds(source, ref):
            named = patiently(partial(participants.get, ref, source.name))
            return _Listed(named.linked_to or ref, is_found=True)
    except participants.DAMAGE:
        raise CommandError(
            f"--closed, line {line}: {partition(ref)} is damaged in {source.name}, so it is not "
            "known whose name this is. Delete that item there, and list all the account's names."
        ) from None
    if user_id != user_id.lower() and _holds(source, participants.ref_for(user_id.lower())):
        raise CommandError(f"--closed, line {line}: {source.name} has this id in lower case.")
    say(f"--closed, line {line}: nothing is stored under {user_id}", sys.stderr)
    return _Listed(ref, is_found=False)  # A broadcast's list may still name it.


def _holds(source: Table, ref: str) -> bool:
    query = partial(reads.query, "#pk = :pk", table=source.name, page_size=1, pk=partition(ref))
    return patiently(lambda: any(query()))


def _position_file(source: Table, own: Table, listed: frozenset[str]) -> Path:
    """A table of the same name may be another, and another list is another restore."""
    identity = (source.arn, source.created_at, own.arn, own.created_at, sorted(listed))
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
    return Path(typer.get_app_dir("pushkeep"), f"restore-{name}.json")


def _load(file: Path) -> _Position | None:
    """None if there is no recent, whole one. Starting over costs only time."""
    with suppress(OSError, ValidationError):
        position = _Position.model_validate_json(file.read_bytes())
        if clock.now() < position.saved_at + _POSITION_LASTS:
            return position
    return None


def _save(position: _Position, file: Path | None) -> None:
    if file is None:
        return
    position.saved_at = clock.now()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(".draft")
        draft.write_text(position.model_dump_json(), encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise CommandError(f"Cannot keep the position in {file}: {error.strerror}.") from None
