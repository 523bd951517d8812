"""Gives a running stack its catalogue again whenever the file is saved."""

from pathlib import Path

from pushkeep.catalog.loading import load, with_default_language
from pushkeep.errors import ConfigurationError
from pushkeep.settings import settings
from pushkeep_cli.local.stack import Stack


class CatalogReloader:
    def __init__(self, file: Path, scratch: Path) -> None:
        """Made before the stack starts, so that a save during the start is not missed."""
        self._scratch = scratch
        self._file = file
        self._content = self._read()
        self._saves = 0

    def poll(self, stack: Stack) -> str | None:
        """What to tell the user, if the file has changed. A faulty one changes nothing."""
        content = self._read()
        if content is None or content == self._content:
            return None
        self._content = content
        self._saves += 1
        # The functions get a copy, so that they never read a later, half-written save.
        copy = self._scratch / f"catalog-{self._saves}.yaml"
        copy.write_bytes(content)
        try:
            with_default_language(load(copy), settings().default_lang)
        except ConfigurationError as error:
            fault = str(error).replace(str(copy), self._file.name)
            return f"Not reloaded, so the last good catalogue stays: {fault}"
        stack.configure({**stack.settings, "CATALOG_PATH": str(copy)})
        return f"Reloaded {self._file.name}"

    def _read(self) -> bytes | None:
        try:
            return self._file.read_bytes()
        except OSError:
            return None  # Some editors remove the file for a moment as they save it.
