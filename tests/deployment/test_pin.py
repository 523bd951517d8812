"""requirements.txt names the code that is installed, and `build` runs under no other."""

import json

import pytest

from pushkeep_cli import __version__
from pushkeep_cli.deployment import pin

REPOSITORY = "ssh://git@git.example/pushkeep"
GIT = {
    "url": REPOSITORY,
    "vcs_info": {"vcs": "git", "commit_id": "abc123", "requested_revision": "v2"},
}
WHEEL = {
    "url": f"https://files.example/pushkeep-{__version__}-py3-none-any.whl",
    "archive_info": {},
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def record(origin):
        (installed := tmp_path / "site" / "pushkeep-9.dist-info").mkdir(parents=True)
        (installed / "METADATA").write_text("Name: pushkeep\nVersion: 9\n")
        (installed / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(installed.parent)

    return record


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        (GIT, f"pushkeep[local] @ git+{REPOSITORY}@abc123\n"),
        (WHEEL, f"pushkeep[local] @ {WHEEL['url']}\n"),
        ({}, f"pushkeep[local]=={__version__}\n"),
    ],
)
def test_the_pin_says_where_the_package_came_from(install, team, command, origin, line):
    install(origin)
    (team / "requirements.txt").write_text(pin.current())
    assert pin.current() == line
    assert command("build", "--check").status == 0


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("Pushkeep[local] == 9.1.0  # next", f"pins 9.1.0, but this is {__version__}"),
        ("pushkeep @ https://files.example/pushkeep-9.1.0-py3-none-any.whl", "pins 9.1.0, but"),
        (f"pushkeep[local] @ git+{REPOSITORY}@def456", "pins def456, but this is abc123"),
        (f"pushkeep[local] @ git+{REPOSITORY}@v2", None),
        (f"pushkeep[local] @ git+{REPOSITORY}@abc", None),
        (f"pushkeep[local] @ git+{REPOSITORY}", None),
        (f"pushkeep=={__version__.removesuffix('.0')}", None),
    ],
)
def test_a_new_pin_must_be_installed(install, team, command, line, refusal):
    install(GIT)
    (team / "requirements.txt").write_text(f"# ours\nboto3==1.2\n{line}\n")
    ran = command("build", "--check")
    assert ran.status == (1 if refusal else 0)
    assert (refusal or "") in ran.err
