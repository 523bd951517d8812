"""The operator's list of closed accounts: one user id a line, or a table with a user_id column."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import cells
from pushkeep_cli.operate.importing.columns import known_as
from pushkeep_cli.operate.importing.formats import HEADER_WITHIN

_SEPARATORS = ",;\t|"
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# Not "|", which Auth0's ids have.
_MORE_THAN_AN_ID = re.compile(r'[,;"\t]')


class _Malformed(Exception):
    pass


def read(path: Path) -> dict[str, int]:
    """Each id, with the number of its line. A misread id would be revived, so doubt is an error."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return {user_id: line for line, user_id in _checked(file.readlines()) if user_id}
    except UnicodeDecodeError:
        raise CommandError(f"{path}: not UTF-8 text. Save it as CSV UTF-8.") from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}.") from None
    except csv.Error:
        raise CommandError(f"{path}: a quote is not closed, or text follows it.") from None
    except _Malformed as error:
        raise CommandError(f"{path}: {error}.") from None


def _checked(lines: list[str]) -> Iterator[tuple[int, str]]:
    if not any(line.strip() for line in lines):
        raise _Malformed("the file is empty; if nobody has closed, it holds the header user_id")
    for number, cell in _cells(lines):
        user_id = cells.unguard(cell.strip())
        if _ROUNDED_NUMBER.fullmatch(user_id):
            raise _Malformed(f"line {number}: a spreadsheet rounded this id; format it as text")
        if _CONTROL.search(user_id):
            raise _Malformed(f"line {number}: the id has a control character, such as a tab")
        yield number, user_id


def _cells(lines: list[str]) -> Iterator[tuple[int, str]]:
    for above, line in enumerate(lines[:HEADER_WITHIN], 1):
        headers = {each: next(csv.reader([line], delimiter=each), []) for each in _SEPARATORS}
        for separator, header in sorted(headers.items(), key=lambda each: -len(each[1])):
            columns = [n for n, name in enumerate(header) if known_as(name) == "user_id"]
            if len(columns) > 1:
                raise _Malformed(f"line {above}: two columns are named user_id or user")
            if columns:
                return _column(lines, above, separator, columns[0], len(header))
    return _plain(lines)


def _column(
    lines: list[str], above: int, separator: str, column: int, width: int
) -> Iterator[tuple[int, str]]:
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        number = above + reader.line_num
        if not any(cell.strip() for cell in row):
            continue
        # A header of one column does not show the separator.
        has_separator = width == 1 and re.search(r"[;\t]", row[0].strip())
        if has_separator or any(cell.strip() for cell in row[width:]):
            raise _Malformed(f"line {number}: more cells than the header has columns")
        if len(row) <= column or not row[column].strip():
            raise _Malformed(f"line {number}: the user_id is missing")
        yield number, row[column]


def _plain(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        user_id = re.sub(r'^"(.*)"$', r"\1", line.strip().strip(",;"))
        if _MORE_THAN_AN_ID.search(user_id):
            raise _Malformed(f"line {number}: give one id a line, or name the ids' column user_id")
        yield number, user_id
