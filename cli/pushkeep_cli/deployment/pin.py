"""The line of requirements.txt that holds a folder to one release."""

import json
import re
from importlib.metadata import distribution
from typing import Any

from pushkeep_cli import __version__
from pushkeep_cli.deployment import folder
from pushkeep_cli.errors import CommandError

_REQUIREMENT = r"(?im)^\s*pushkeep\s*(?:\[.*\])?\s*"
_VERSION = re.compile(
    _REQUIREMENT + r"(?:==\s*|@\s*\S*/pushkeep-)(\d[\w.]*?)(?:\.tar\.gz|[^\w.]|$)"
)
_REVISION = re.compile(_REQUIREMENT + r"@\s*git\+\w+://[^/\s]*/[^@\s]*@([^\s#;]+)")

_FROM_A_FOLDER = """\
# This was installed from a folder, so pip cannot find it elsewhere by its version. Before others
# install from this file, change the line to: pushkeep[local] @ git+URL@COMMIT
"""


def current() -> str:
    """Where this very code came from, so that pip never takes another package of the same name."""
    match _origin():
        case {"url": url, "vcs_info": {"vcs": system, "commit_id": commit}}:
            return f"pushkeep[local] @ {system}+{url}@{commit}\n"
        case {"url": url, "archive_info": _}:
            return f"pushkeep[local] @ {url}\n"
        case {"dir_info": _}:
            return f"{_FROM_A_FOLDER}pushkeep[local]=={__version__}\n"
    return f"pushkeep[local]=={__version__}\n"


def check() -> None:
    """A new pin that was never installed would quietly build the old release."""
    if not folder.REQUIREMENTS.exists():
        return
    text = folder.read_text(folder.REQUIREMENTS)
    version = _VERSION.search(text)
    if version and __version__ not in (version[1], f"{version[1]}.0"):
        raise _not_installed(version[1], __version__)
    revision = _REVISION.search(text)
    installed = _origin().get("vcs_info", {})
    commit = installed.get("commit_id", "")
    if revision and not (
        commit.startswith(revision[1]) or installed.get("requested_revision") == revision[1]
    ):
        raise _not_installed(revision[1], commit or f"{__version__}, not from git")


def _not_installed(pinned: str, installed: str) -> CommandError:
    # Without the flag, pip passes over a new commit that has the same version.
    return CommandError(
        f"{folder.REQUIREMENTS} pins {pinned}, but this is {installed}. "
        f"Run `pip install --force-reinstall -r {folder.REQUIREMENTS}`, or change the pin."
    )


def _origin() -> dict[str, Any]:
    origin: dict[str, Any] = json.loads(
        distribution("pushkeep").read_text("direct_url.json") or "{}"
    )
    return origin
