"""Imports OneSignal-shaped files into a local stack, and checks what was stored.

The importer is the real command, in a process of its own, so moto's memory is not counted.
Exits with 1 if a target is missed. It needs Linux.
"""

import argparse
import csv
import gzip
import json
import random
import secrets
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.report import Figure
from pushkeep.keys import vapid
from pushkeep.signing import encode_base64url
from pushkeep_cli.local.stack import Stack

SETTINGS = {"ALLOW_GUESTS": "true"}
_WITHOUT_USER = 0.7
_OPTED_OUT = 0.02
_OPT_OUTS = ({"invalid_identifier": "t"}, {"notification_types": -2})
# Not ru_maxrss, which starts at the parent's.
_COMMAND = """
import atexit, pathlib, sys
from pushkeep_cli.main import main
status, copy = pathlib.Path("/proc/self/status"), pathlib.Path(sys.argv.pop())
atexit.register(lambda: copy.write_text(status.read_text()))
main()
"""


def rows(count: int, push_url: str) -> Iterator[dict[str, Any]]:
    dice = random.Random(count)
    guests = set(dice.sample(range(count), round(count * _WITHOUT_USER)))
    opted_out = set(dice.sample(range(count), round(count * _OPTED_OUT)))
    for number in range(count):
        yield {
            "id": uuid.uuid4(),
            "identifier": f"{push_url}/push/{secrets.token_urlsafe(114)}",
            "session_count": dice.randrange(1, 500),
            "language": dice.choice(["en", "it", "es", "pt"]),
            "timezone": 3600,
            "device_os": 120,
            "device_type": dice.choice([5, 8, 17]),
            "device_model": "Win32",
            "tags": json.dumps({"section": dice.choice(["sport", "politics"])}),
            "last_active": "2026-05-01 08:00:00",
            "created_at": "2025-01-01 08:00:00",
            "invalid_identifier": "f",
            "notification_types": 1,
            "external_user_id": "" if number in guests else uuid.uuid4(),
            "timezone_id": "Europe/Rome",
            "web_auth": encode_base64url(secrets.token_bytes(16)),
            "web_p256": vapid.public_text(vapid.generate()),
            **(dice.choice(_OPT_OUTS) if number in opted_out else {}),
        }


def measure(stack: Stack, count: int, folder: Path) -> Iterator[Figure]:
    """On an empty stack. The first figure is the peak memory."""
    source = folder / "users.csv.gz"
    given = list(rows(count, stack.push_service.origin.url))
    with gzip.open(source, "wt", newline="") as file:
        writer = csv.DictWriter(file, given[0])
        writer.writeheader()
        writer.writerows(given)

    start = time.monotonic()
    peak = _pushkeep(stack, folder, "import", str(source), "--guests")
    yield Figure("The importer's peak memory, MiB", peak)
    yield Figure("Seconds", round(time.monotonic() - start))

    # The export opens every sealed route, so it shows what a broadcast would push to.
    export = folder / "stored.jsonl"
    _pushkeep(stack, folder, "export", str(export), "--routes")
    stored = [json.loads(line) for line in export.read_text().splitlines()]
    endpoints = {each["endpoint"] for each in stored}
    ended = {r["identifier"] for r in given if any(o.items() <= r.items() for o in _OPT_OUTS)}
    live = [each for each in given if each["identifier"] not in ended]
    guests = sum(not each["external_user_id"] for each in live)
    lost = {each["identifier"] for each in live} - endpoints
    yield Figure("Records stored", len(stored), ("exactly", len(live)))
    yield Figure("Of guests", sum(bool(each["guest_id"]) for each in stored), ("exactly", guests))
    yield Figure("Live rows not stored", len(lost), ("exactly", 0))
    yield Figure(f"Of {len(ended)} opt-outs, stored", len(ended & endpoints), ("exactly", 0))


def _pushkeep(stack: Stack, folder: Path, *arguments: str) -> float:
    """Runs the command, and gives its peak resident memory in MiB."""
    status = folder / "status"
    command = [sys.executable, "-c", _COMMAND, *arguments, "--local", stack.url, str(status)]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise RuntimeError(f"pushkeep {arguments[0]} failed: {ran.stderr[-1000:]}")
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.moving_in", description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[2_000, 20_000], help="of each file")
    peaks = []
    missed = 0
    for count in sorted(parser.parse_args().rows):
        print(f"\n{count:,} rows", flush=True)
        with Stack(settings=SETTINGS) as stack, tempfile.TemporaryDirectory() as folder:
            figures = list(measure(stack, count, Path(folder)))
        print(*figures, sep="\n", flush=True)
        peaks.append(figures[0].value)
        missed += sum(each.is_missed for each in figures)
    ratio = peaks[-1] / peaks[0]
    growth = Figure("The largest file's peak over the smallest's", ratio, ("at most", 1.1))
    print(f"\n{growth}")
    return 1 if missed or growth.is_missed else 0


if __name__ == "__main__":
    sys.exit(main())
