"""Reading CSV, JSON Lines or a JSON array, one entry at a time. No error shows the file's text."""

import csv
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import ijson

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import cells
from pushkeep_cli.operate.importing.columns import known_as

MAX_LINE = 100_000
HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"


class Entry(NamedTuple):
    line: int
    fields: list[tuple[str, Any]]
    fault: str | None = None
    item: int | None = None  # in an array, which may be all on one line


class _Malformed(Exception):
    pass


def entries(path: Path) -> Iterator[Entry]:
    """Raises CommandError where the rest of the file cannot be read."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            first = file.read(MAX_LINE).lstrip()[:1]
            file.seek(0)
            if not first:
                raise _Malformed("the file is empty")
            if first in "[{" and path.suffix.lower() not in (".csv", ".tsv"):
                yield from _array(file) if first == "[" else _json_lines(file)
            elif "json" in path.suffix.lower():
                raise _Malformed("not JSON: remove whatever comes before the first [ or {")
            else:
                yield from _table(file)
    except UnicodeDecodeError:
        raise CommandError(f"{path}: not UTF-8 text. Save it as CSV UTF-8 or JSON.") from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror or 'must be a file, not a pipe'}.") from None
    except _Malformed as error:
        raise CommandError(f"{path}: {error}.") from None


def _json_lines(file: TextIO) -> Iterator[Entry]:
    for number, line in enumerate(_lines(file), 1):
        if line.strip() == "{":
            raise _Malformed(f"line {number}: give one object a line, or one array of them all")
        try:
            if line.strip():
                # A comma stays behind when lines are cut out of an array.
                yield _object(number, json.loads(line.rstrip().removesuffix(",")))
        except (ValueError, RecursionError):
            yield Entry(number, [], "not JSON")


def _array(file: TextIO) -> Iterator[Entry]:
    found = ijson.sendable_list()
    parser = ijson.items_coro(found, "item", use_float=True)
    line = 1
    item = 0
    try:
        while piece := file.readline(MAX_LINE):
            parser.send(piece.encode())
            for value in found:
                item += 1
                yield _object(line, value)._replace(item=item)
            found.clear()
            line += piece.endswith("\n")
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError):
        raise _Malformed(
            f"line {line}: not JSON after item {item + len(found)}; "
            "look for a stray comma, a comment or a cut-off end"
        ) from None


def _object(line: int, value: object) -> Entry:
    if isinstance(value, dict):
        return Entry(line, list(value.items()))
    return Entry(line, [], "not a JSON object")


def _table(file: TextIO) -> Iterator[Entry]:
    lines = _lines(file)
    above, separator, header = _find_header(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                yield Entry(line, [], f"more cells than columns; quote a value with {separator!r}")
            elif any(cell.strip() for cell in row) and row != header:
                # Too short a row could have lost its purpose, or the mark that it had ended.
                is_cut = any(map(known_as, header[len(row) :]))
                fields = list(zip(header, map(cells.unguard, row), strict=False))
                yield Entry(line, fields, "fewer cells than columns" if is_cut else None)
            line = above + reader.line_num + 1
    except csv.Error:
        raise _Malformed(f"line {line}: a quote is not closed, or text follows it") from None


def _find_header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The first line that names two known columns, which also shows the separator."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(names := set(filter(None, map(known_as, header)))) >= 2:
                _check_header(number, names)
                return number, separator, header
    raise _Malformed("no header row names the columns user_id, endpoint, p256dh and auth")


def _check_header(line: int, names: set[str]) -> None:
    needed = ["user_id"]
    if "subscription" not in names:
        needed += ["endpoint"] if "keys" in names else ["endpoint", "p256dh", "auth"]
    if missing := [name for name in needed if name not in names]:
        hint = "; export with --routes" if "record_id" in names else ""
        raise _Malformed(f"line {line}: the header has no {', '.join(missing)}{hint}")


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise _Malformed(f"a line has over {MAX_LINE:,} characters; give one row a line")
        yield line
