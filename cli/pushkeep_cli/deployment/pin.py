"""The line of requirements.txt that holds a folder to one release."""

import json
import re
from importlib.metadata import distribution

from pushkeep_cli import __version__
from pushkeep_cli.deployment import folder
from pushkeep_cli.errors import CommandError

_PIN = re.compile(r"^\s*pushkeep\s*(?:\[.*\])?\s*==\s*([\w.]+)", re.IGNORECASE | re.MULTILINE)


def current() -> str:
    """What was installed from a repository is pinned to that commit, where pip can find it."""
    origin = json.loads(distribution("pushkeep").read_text("direct_url.json") or "{}")
    match origin:
        case {"url": url, "vcs_info": {"vcs": system, "commit_id": commit}}:
            return f"pushkeep[local] @ {system}+{url}@{commit}"
    return f"pushkeep[local]=={__version__}"


def check() -> None:
    """A new pin that was never installed would quietly build the old release."""
    if not folder.REQUIREMENTS.exists():
        return
    pinned = _PIN.search(folder.read_text(folder.REQUIREMENTS))
    if pinned and pinned[1] != __version__:
        raise CommandError(
            f"{folder.REQUIREMENTS} pins {pinned[1]}, but this is {__version__}. "
            f"Run `pip install -r {folder.REQUIREMENTS}`, or change the pin."
        )
