"""The whole delivery functions, with their store calls, each in a process of its own."""

from collections.abc import Callable, Iterator
from statistics import median

from benchmarks import sender
from benchmarks.process import Process, Usage
from benchmarks.report import Figure, median_ratio
from benchmarks.rig import Rig
from benchmarks.services import ANSWER_AFTER_MS
from benchmarks.traffic import Backend, Person
from pushkeep.broadcasts.models import PAGE_SIZE
from pushkeep_cli.local import template

REPEATS = 5
SINGLE_SENDS = 30
# Far longer than moto takes over a page, which would otherwise hide the waits.
SLOW_ANSWER_MS = 5000
LEAN_LOOP = "The loop, trusting one authority"


class Deliveries:
    """Sends through the stack, and hands the queued messages to a measured function."""

    def __init__(self, rig: Rig, people: int) -> None:
        self._rig = rig
        self._backend = Backend(rig.stack)
        self._people = [Person(rig.stack) for _ in range(people)]
        for person in self._people:
            person.subscribe(rig.subscription())

    def singles(self, function: Process, batch_size: int) -> list[Usage]:
        ids = [self._backend.send(person) for person in self._people[:SINGLE_SENDS]]
        usages = self._work_off("DeliveryQueue", function, batch_size)
        for id in ids:
            self._backend.check_sent(id)
        return usages

    def broadcast(self, function: Process, pages: int = 1) -> Usage:
        id = self._backend.broadcast(self._people[: pages * PAGE_SIZE])
        (usage,) = self._work_off("BulkQueue", function, pages)
        self._backend.check_all_sent(id)
        return usage

    def _work_off(self, queue: str, function: Process, batch_size: int) -> list[Usage]:
        poller = self._rig.stack.timeline.pollers[queue]
        usages = []
        while records := poller.receive(batch_size):
            usages.append(function.ask({"Records": records}))
        return usages


def measure(rig: Rig) -> Iterator[Figure]:
    full_batch = _batch_size("DeliveryQueue")
    full_bulk_batch = _batch_size("BulkQueue")
    deliveries = Deliveries(rig, full_bulk_batch * PAGE_SIZE)
    few = sender.workload(rig, 20)
    # Much of the loop's time goes on reading the trusted authorities for every push.
    one_authority = rig.environment["NODE_EXTRA_CA_CERTS"]
    with (
        rig.python("senders", "webpush_loop") as loop,
        rig.python("senders", "webpush_loop", REQUESTS_CA_BUNDLE=one_authority) as lean_loop,
        rig.function("Deliver") as deliver,
        rig.function("DeliverBulk") as bulk,
    ):
        # Also takes every browser past its first push.
        deliveries.broadcast(bulk, full_bulk_batch)

        def cpu_of_singles(batch_size: int) -> float:
            usages = deliveries.singles(deliver, batch_size)
            return sum(usage.cpu_ms for usage in usages) / SINGLE_SENDS

        runs: dict[str, Callable[[], float]] = {
            sender.LOOP: lambda: sender.per_push(loop, few)[0],
            LEAN_LOOP: lambda: sender.per_push(lean_loop, few)[0],
            "A send, alone in its batch": lambda: cpu_of_singles(1),
            "A send, in a full batch": lambda: cpu_of_singles(full_batch),
            "A broadcast recipient": lambda: deliveries.broadcast(bulk).cpu_ms / PAGE_SIZE,
        }
        _, *rounds = ({name: run() for name, run in runs.items()} for _ in range(1 + REPEATS))
        cpu = {name: [each[name] for each in rounds] for name in runs}
        for name in runs:
            yield Figure(f"{name}: CPU ms", median(cpu[name]))
            if name not in (sender.LOOP, LEAN_LOOP):
                ratio = median_ratio(cpu[name], cpu[sender.LOOP])
                yield Figure(f"{name}: CPU against the loop", ratio, ("under", 1))

        def page_ms(answer_after_ms: int) -> float:
            rig.delay_answers(answer_after_ms)
            return deliveries.broadcast(bulk).wall_ms

        added = median(page_ms(SLOW_ANSWER_MS) - page_ms(ANSWER_AFTER_MS) for _ in range(3))
        waits = added / (SLOW_ANSWER_MS - ANSWER_AFTER_MS)
        yield Figure("Waits on the push service, for a page of 100", waits, ("under", 1.5))

        for name, function in (("Deliver", deliver), ("DeliverBulk", bulk)):
            half = template.function_properties(name)["MemorySize"] // 2
            yield Figure(f"{name}: peak MB, full batch", function.peak_megabytes, ("under", half))


def _batch_size(queue: str) -> int:
    (size,) = (
        trigger.properties["BatchSize"]
        for trigger in template.triggers("SQS")
        if trigger.properties["Queue"] == {"Fn::GetAtt": [queue, "Arn"]}
    )
    return int(size)
