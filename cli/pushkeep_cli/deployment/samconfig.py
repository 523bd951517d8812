"""The template parameters that samconfig.toml gives `sam deploy`."""

import codecs
import re
import shlex
from dataclasses import dataclass

from pushkeep_cli.deployment import folder
from pushkeep_cli.errors import CommandError

DEFAULT = "default"

_ASSIGNMENT = re.compile(r"ParameterKey=(\w+),ParameterValue=(.*)|(\w+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Deployment:
    """One of SAM's configuration environments, as `--config-env` names them."""

    name: str
    parameters: dict[str, str]
    region: str | None = None

    @property
    def place(self) -> str:
        return (
            f"{folder.SAMCONFIG}" if self.name == DEFAULT else f"{folder.SAMCONFIG} [{self.name}]"
        )


def read() -> dict[str, Deployment]:
    """A stack that is nested in another gets its parameters from there, and needs no such file."""
    found = {}
    for name, commands in _config().items():
        if isinstance(commands, dict):
            options = _options(commands, "global") | _options(commands, "deploy")
            parameters = _parameters(options.get("parameter_overrides", {}))
            found[name] = Deployment(name, parameters, str(options.get("region", "")) or None)
    return found or {DEFAULT: Deployment(DEFAULT, {})}


def _config() -> dict[str, object]:
    stray = folder.BUILD / folder.SAMCONFIG
    if stray.exists():
        raise CommandError(
            f"{stray}: `sam deploy --guided` saved its answers where no later deploy reads them. "
            f"Move them to {folder.SAMCONFIG}, and delete that file."
        )
    if not folder.SAMCONFIG.exists():
        return {}
    config = folder.read_toml(folder.SAMCONFIG)
    if folder.SAMCONFIG.read_bytes().startswith(codecs.BOM_UTF8):
        raise CommandError(f"{folder.SAMCONFIG}: SAM cannot read it; save it as UTF-8 without BOM")
    return config


def _options(commands: dict[str, object], command: str) -> dict[str, object]:
    match commands.get(command):
        case {"parameters": dict(options)}:
            return options
    return {}


def _parameters(overrides: object) -> dict[str, str]:
    """SAM takes a table, a list, or the one text that `sam deploy --guided` writes."""
    if isinstance(overrides, dict):
        return {
            name: folder.as_text(value, f"{folder.SAMCONFIG}: {name}")
            for name, value in overrides.items()
        }
    if isinstance(overrides, list):
        return {name: value for each in overrides for name, value in _parameters(each).items()}
    try:
        return dict(map(_assignment, shlex.split(str(overrides))))
    except ValueError as error:
        raise CommandError(f"{folder.SAMCONFIG}: parameter_overrides: {error}") from None


def _assignment(word: str) -> tuple[str, str]:
    if word.startswith("file://"):
        raise ValueError(f"{word} cannot be checked; put its parameters in this file")
    match = _ASSIGNMENT.fullmatch(word)
    if match is None:
        raise ValueError(f"{word} is not Name=value; put a value that has spaces in quotes")
    name, value = (group for group in match.groups() if group is not None)
    return name, value
