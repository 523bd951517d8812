"""Encrypt, sign and post: Pushkeep's sender beside three others."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.measured.senders import Workload
from benchmarks.process import Process
from benchmarks.report import Figure, median_ratio
from benchmarks.rig import Rig
from pushkeep.keys import vapid

REPEATS = 9
AT_ONCE = 100
PAYLOAD_BYTES = 400

OURS = "Pushkeep"
LOOP = "pywebpush.webpush() in a loop"


def measure(rig: Rig) -> Iterator[Figure]:
    many = workload(rig, 1000)
    few = workload(rig, 20)
    node = ["node", str(Path(__file__).with_name("node") / "send.js")]
    with ExitStack() as running:
        start = running.enter_context
        senders = {
            LOOP: (start(rig.python("senders", "webpush_loop")), few),
            "Node's web-push": (start(Process(node, rig.environment)), many),
            "pywebpush.webpush_async": (start(rig.python("senders", "webpush_async")), many),
            OURS: (start(rig.python("senders", "pushkeep")), many),
        }
        # The first round opens the connections and warms Node's compiler.
        _, *rounds = (
            {name: per_push(*sender) for name, sender in senders.items()}
            for _ in range(1 + REPEATS)
        )
    cpu = {name: [each[name][0] for each in rounds] for name in senders}
    for name in senders:
        yield Figure(f"{name}: CPU ms per push", median(cpu[name]))
        yield Figure(f"{name}: pushes per second", 1000 / median(each[name][1] for each in rounds))
    lead = min(median_ratio(cpu[name], cpu[OURS]) for name in senders if name != OURS)
    yield Figure("Pushes per CPU second, against the fastest of the three", lead, ("at least", 1.5))


def workload(rig: Rig, pushes: int) -> Workload:
    key = vapid.generate()
    subscriptions = [rig.subscription() for _ in range(pushes)]
    return Workload(
        batches=[subscriptions[start : start + AT_ONCE] for start in range(0, pushes, AT_ONCE)],
        payload="x" * PAYLOAD_BYTES,
        ttl=3600,
        subject=rig.environment["VAPID_SUBJECT"],
        private_key=vapid.private_text(key),
        public_key=vapid.public_text(key),
    )


def per_push(sender: Process, work: Workload) -> tuple[float, float]:
    """Milliseconds of CPU, and of wall time."""
    usage = sender.ask(work)
    pushes = sum(map(len, work["batches"]))
    if usage.result != pushes:
        raise RuntimeError(f"The push service accepted {usage.result} of {pushes} pushes")
    return usage.cpu_ms / pushes, usage.wall_ms / pushes
