"""The files of a team's folder. Its functions take that folder to be the current one."""

import tomllib
from pathlib import Path
from typing import Any

from pushkeep_cli.errors import CommandError

CATALOG = Path("catalog.yaml")
SETTINGS = Path("pushkeep.toml")
SAMCONFIG = Path("samconfig.toml")
REQUIREMENTS = Path("requirements.txt")
BUILD = Path("build")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CommandError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CommandError(f"{path}: is not text; save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise CommandError(
            f'{path}: {error}. Write each name once, as NAME = 3 or NAME = "text"; '
            "a text with backslashes goes in single quotes."
        ) from None


def as_text(value: object, place: str) -> str:
    """A TOML value as Lambda's environment and CloudFormation's parameters take it."""
    match value:
        case bool():
            return str(value).lower()
        case str() | int() | float():
            return str(value)
        case list():
            return ",".join(as_text(each, place) for each in value)
    raise CommandError(f"{place}: must be a text, a number, true, false or a list of them")
