"""Opening a file as text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

# Keys are random, so a real export shrinks about threefold, and seldom tenfold.
MAX_EXPANSION = 200
_BLOCK = 2**18
_GZIP_MAGIC = b"\x1f\x8b"


class Malformed(Exception):
    """The rest of the file cannot be read."""


@contextmanager
def as_text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as raw:
        is_gzipped = raw.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
        raw.seek(0)
        if is_gzipped:
            _check_gzip(raw)
            raw.seek(0)
        content = gzip.GzipFile(fileobj=raw) if is_gzipped else raw
        with io.TextIOWrapper(content, encoding="utf-8-sig") as text:
            yield text


def _check_gzip(raw: BinaryIO) -> None:
    """Unpacking alone is quick, so damage at the very end shows before any row is parsed."""
    try:
        with gzip.GzipFile(fileobj=raw) as content:
            while content.read(_BLOCK):
                if content.tell() > MAX_EXPANSION * raw.tell() + _BLOCK:
                    raise Malformed(
                        f"this gzip file unpacks to over {MAX_EXPANSION} times its size, which no "
                        "export does; if you trust it, unpack it first"
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Malformed("this gzip file is cut off or damaged; download it again") from None
