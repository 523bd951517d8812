"""`pushkeep export`."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from cryptography.exceptions import InvalidTag

from pushkeep.keys.api import api_keys
from pushkeep.keys.delivery import delivery_keys
from pushkeep.preferences import views as preferences
from pushkeep.subscriptions import routes
from pushkeep.subscriptions.models import Browser
from pushkeep.subscriptions.store import State
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import cells
from pushkeep_cli.operate.census import everyone
from pushkeep_cli.operate.files import private_file
from pushkeep_cli.operate.report import Report

Row = dict[str, Any]

_RECORD_FIELDS = (
    *("community_id", "purpose", "origin", "scope", "subscription_state", "delivery_state"),
    *("created_at", "last_reconciled_at", "retention_until", "key_version"),
)
_RECORD_COLUMNS = ("user_id", "record_id", "push_service", *_RECORD_FIELDS, "vapid_public_key")
_PREFERENCE_FIELDS = (
    *("lang", "max_per_day", "enabled_notification_kinds", "timezone", "quiet_hours"),
    *("channel_email", "email", "email_confirmed", "kinds", "email_digest", "digest_at"),
)


class Exported(Report):
    file: Path
    routes: bool
    rows: int = 0
    without_route: int = 0
    unreadable: int = 0
    damaged: int = 0

    @property
    def failed(self) -> bool:
        return bool(self.unreadable or self.damaged)

    def lines(self) -> Iterator[str]:
        form = "with routes: keep it secret" if self.routes else "masked"
        yield f"Wrote {self.rows} row(s) to {self.file}, {form}."
        if self.without_route:
            yield f"Left out {self.without_route} stale or rotating record(s): no route works."
        if self.unreadable:
            yield f"Left out {self.unreadable} record(s) that the delivery key does not open."
        if self.damaged:
            yield f"Left out {self.damaged} participant(s) with a damaged item."


def export(path: Path, *, with_routes: bool, of_preferences: bool) -> Exported:
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise CommandError(f"The file's name must end in {', '.join(_WRITERS)}.")
    if with_routes:
        delivery_keys()  # The permission to read this is what lets someone see a route.
    report = Exported(file=path, routes=with_routes)
    columns: tuple[str, ...]  # A new one goes last, for programs that count them.
    if of_preferences:
        columns = ("user_id", *_PREFERENCE_FIELDS, "guest_id")
        rows_of = _preferences
    else:
        route_columns = routes.Route.model_fields if with_routes else ()
        columns = (*_RECORD_COLUMNS, *route_columns, "guest_id")
        rows_of = _records

    def rows() -> Iterator[Row]:
        for state in everyone():
            if state is None:
                report.damaged += 1
                continue
            for row in rows_of(state, report):
                report.rows += 1
                person = state.participant
                row["user_id"] = None if person.guest else person.user_id
                row["guest_id"] = person.user_id if person.guest else None
                yield {name: row[name] for name in columns}

    with private_file(path) as file:
        write(file, columns, rows())
    return report


def _records(state: State, report: Exported) -> Iterator[Row]:
    public_keys = api_keys().retired | api_keys().vapid_public_keys
    for browser in state.lifecycle.browsers.values():
        route = _route(state, browser, report) if report.routes else {}
        for record in browser.live if route is not None else []:
            yield {
                **record.model_dump(mode="json"),
                **(route or {}),
                "record_id": record.id,
                "push_service": browser.push_service,
                # A version's name means nothing to another stack.
                "vapid_public_key": public_keys.get(record.key_version),
            }


def _route(state: State, browser: Browser, report: Exported) -> Row | None:
    if not any(record.is_sendable for record in browser.live):
        report.without_route += len(browser.live)
        return None
    try:
        return dict(routes.unseal(state.participant.ref, browser, delivery_keys().opener))
    except InvalidTag:
        report.unreadable += len(browser.live)
        return None


def _preferences(state: State, report: Exported) -> Iterator[Row]:
    if chosen := state.participant.preferences:
        row = preferences.show_choices(chosen).model_dump(mode="json")
        if chosen.email and not report.routes:
            row["email"] = f"***@{chosen.email.rpartition('@')[2]}"
        yield row


def _write_csv(file: TextIO, columns: Iterable[str], rows: Iterable[Row]) -> None:
    # The mark tells Excel that this is UTF-8. The quotes keep a ; inside its cell in any locale.
    file.write("\ufeff")
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows(map(_cell, row.values()) for row in rows)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return cells.guard(value) if isinstance(value, str) else json.dumps(value)


def _write_lines(file: TextIO, _columns: Iterable[str], rows: Iterable[Row]) -> None:
    file.writelines(f"{json.dumps(row)}\n" for row in rows)


def _write_array(file: TextIO, _columns: Iterable[str], rows: Iterable[Row]) -> None:
    file.write("[")
    file.writelines(
        f"{',' if number else ''}\n{json.dumps(row)}" for number, row in enumerate(rows)
    )
    file.write("\n]\n")


_WRITERS: dict[str, Callable[[TextIO, Iterable[str], Iterable[Row]], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_lines,
    ".json": _write_array,
}
