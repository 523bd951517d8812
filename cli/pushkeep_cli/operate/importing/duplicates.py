"""What the whole file says about each subscription, so that no row is judged alone."""

import hashlib
import secrets
import sqlite3
import unicodedata
from typing import Self

from pushkeep.catalog.models import GENERAL
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.importing.reading import Reading
from pushkeep_cli.operate.importing.values import without_object_id

_MIN_TOKEN = 32
_CACHE_KIB = 512


class Duplicates:
    """Keyed hashes in a temporary database, which SQLite spills to a file that has no name."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._database = sqlite3.connect("")
        self._database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self._database.execute("CREATE TABLE facts (hash BLOB PRIMARY KEY) WITHOUT ROWID")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        self._database.close()
        if isinstance(error, sqlite3.OperationalError):
            raise CommandError(f"Cannot use a temporary file ({error}). Check TMPDIR.") from None

    def note_opt_out(self, reading: Reading) -> None:
        for token in _tokens(reading):
            self._add("opt-out", token, _topic(reading))

    def note_user(self, reading: Reading) -> None:
        for token in _tokens(reading):
            self._add("user", token)

    def has_opt_out(self, reading: Reading) -> bool:
        """Whoever's row it was. One that names a community or a purpose ends only that."""
        topics = {None, _topic(reading)}
        return any(self._has("opt-out", each, t) for each in _tokens(reading) for t in topics)

    def has_user(self, reading: Reading) -> bool:
        return any(self._has("user", token) for token in _tokens(reading))

    def _add(self, *fact: object) -> None:
        self._database.execute("INSERT OR IGNORE INTO facts VALUES (?)", [self._hash(fact)])

    def _has(self, *fact: object) -> bool:
        found = self._database.execute("SELECT 1 FROM facts WHERE hash = ?", [self._hash(fact)])
        return found.fetchone() is not None

    def _hash(self, fact: tuple[object, ...]) -> bytes:
        return hashlib.blake2b(ascii(fact).encode(), digest_size=16, key=self._key).digest()


def _tokens(reading: Reading) -> list[str]:
    """An endpoint's last part, which an older row for the same subscription may hold alone."""
    endpoints = (str(each).strip() for each in reading.all("endpoint"))
    pairs = ((each, each.rpartition("/")[2]) for each in endpoints)
    return [token if len(token) >= _MIN_TOKEN else whole for whole, token in pairs]


def _topic(reading: Reading) -> tuple[str, str] | None:
    community = reading.first("community_id")
    purpose = str(reading.first("purpose") or GENERAL).strip().lower()
    if community is None and purpose == GENERAL:
        return None
    return unicodedata.normalize("NFC", str(without_object_id(community)).strip()), purpose
