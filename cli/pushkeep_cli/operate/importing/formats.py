"""Reading CSV or JSON, one entry at a time. No error shows the file's text."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import ijson

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import cells
from pushkeep_cli.operate.importing import values
from pushkeep_cli.operate.importing.opening import Malformed, as_text
from pushkeep_cli.operate.importing.values import MAX_DEPTH, TooDeep

MAX_LINE = 100_000
MAX_ITEM = 1_000_000
HEADER_WITHIN = 50
CUT_OFF = object()  # the value of a column that its row is too short for
_SEPARATORS = ",;\t|"
_PIECE = 8192
_STRAY_QUOTE = re.compile(r' *"(?!([^"]|"")*"$)')

IsHeader = Callable[[list[str]], bool]


class Entry(NamedTuple):
    line: int
    fields: list[tuple[str, Any]]
    fault: str | None = None
    item: int | None = None  # in an array, which may be all on one line


def entries(path: Path, is_header: IsHeader) -> Iterator[Entry]:
    """Raises CommandError where the rest of the file cannot be read."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        with as_text(path) as file:
            start = file.read(MAX_LINE).lstrip()
            file.seek(0)
            if not start:
                raise Malformed("the file is empty")
            if start[0] in "[{" and suffix not in (".csv", ".tsv"):
                is_indented = start.partition("\n")[0].strip() == "{"
                is_array = start[0] == "["
                yield from _items(file, is_array) if is_array or is_indented else _json_lines(file)
            elif "json" in suffix:
                raise Malformed("not JSON: remove whatever comes before the first [ or {")
            else:
                yield from _table(file, is_header)
    except UnicodeDecodeError:
        raise CommandError(f"{path}: not UTF-8 text. Save it as CSV UTF-8 or JSON.") from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror or 'must be a file, not a pipe'}.") from None
    except Malformed as error:
        raise CommandError(f"{path}: {error}.") from None


def _json_lines(file: TextIO) -> Iterator[Entry]:
    for number, line in enumerate(_lines(file), 1):
        if line.strip() == "{":
            raise Malformed(f"line {number}: give one object a line, or one array of them all")
        try:
            if line.strip():
                # A comma stays behind when lines are cut out of an array.
                yield _object(number, values.from_json(line.rstrip().removesuffix(",")))
        except ValueError:
            yield Entry(number, [], "not JSON")
        except TooDeep as error:
            raise Malformed(f"line {number}: {error}") from None


def _items(file: TextIO, is_array: bool) -> Iterator[Entry]:
    """Of one array, or of indented objects that follow each other."""
    outside = int(is_array)
    depth = 0
    item = 0
    size = 0
    line = 1
    builder = ijson.ObjectBuilder()
    try:
        for piece, events in _events(file, is_array):
            size += len(piece)
            if size > MAX_ITEM:
                raise Malformed(
                    f"line {line}: item {item + 1} has over {MAX_ITEM:,} characters; "
                    "give one subscription an item"
                )
            for event, value in events:
                before = depth
                depth += event.startswith("start_") - event.startswith("end_")
                if depth - outside > MAX_DEPTH:
                    raise Malformed(f"line {line}: {TooDeep()}")
                if min(before, depth) < outside:
                    continue  # the array's own brackets
                builder.event(event, value)
                if depth == outside:
                    item += 1
                    yield _object(line, builder.value)._replace(item=item)
                    builder = ijson.ObjectBuilder()
                    size = 0
            line += piece.endswith("\n")
    except (ijson.JSONError, UnicodeDecodeError):
        raise Malformed(
            f"line {line}: not JSON after item {item}; "
            "look for a stray comma, a comment or a cut-off end"
        ) from None


def _events(file: TextIO, is_array: bool) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """Not ijson's `items`, whose memory grows with the square of the depth."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, use_float=True, multiple_values=not is_array)
    while piece := file.readline(_PIECE):
        try:
            parser.send(piece.encode())
        except ijson.JSONError:
            yield "", events  # Those before the fault tell which item it is in.
            raise
        yield piece, events
        events.clear()
    parser.close()


def _object(line: int, value: object) -> Entry:
    if isinstance(value, dict):
        return Entry(line, list(value.items()))
    return Entry(line, [], "not a JSON object")


def _table(file: TextIO, is_header: IsHeader) -> Iterator[Entry]:
    lines = _lines(file)
    above, separator, header = _find_header(lines, is_header)
    for line, row in _rows(lines, above + 1, separator, len(header)):
        if any(cell.strip() for cell in row) and row != header:
            texts = map(cells.unguard, row[: len(header)])
            fields: list[tuple[Any, Any]] = list(zip_longest(header, texts, fillvalue=CUT_OFF))
            is_long = any(cell.strip() for cell in row[len(header) :])
            fault = f"more cells than columns; quote a value with {separator!r}"
            yield Entry(line, fields, fault if is_long else None)


def _rows(
    lines: Iterator[str], line: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    for text in lines:
        row = text.removesuffix("\n").split(separator)
        # MySQL quotes nothing between tabs, so there a quote can open a value as its text.
        if separator == "\t" and len(row) == width and any(map(_STRAY_QUOTE.match, row[:-1])):
            yield line, row
            line += 1
            continue
        rest = chain([text], lines)
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield line, next(reader)
        except csv.Error:
            raise Malformed(f"line {line}: a quote is not closed, or text follows it") from None
        line += reader.line_num


def _find_header(lines: Iterator[str], is_header: IsHeader) -> tuple[int, str, list[str]]:
    """The first line that names columns to read, which also shows the separator."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if is_header(header):
                return number, separator, header
    raise Malformed(
        "no header row names the columns user_id, endpoint, p256dh and auth, or one that --map "
        "names; for other names, give --map FIELD=COLUMN"
    )


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise Malformed(f"a line has over {MAX_LINE:,} characters; give one row a line")
        yield line
