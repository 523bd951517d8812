"""The one way in which a restore stores an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from pushkeep import clock
from pushkeep.table import reads, writes
from pushkeep.table.items import Item, Key, is_current, key_of

# An item can have 400 KB, and a transaction 4 MB.
PER_TRANSACTION = 9

_STAMP = "restored_at"


class Outcome(StrEnum):
    COPIED = auto()
    ALREADY_THERE = auto()
    CLOSED = auto()
    EXPIRED = auto()
    DROPPED = auto()
    UNREADABLE = auto()


Outcomes = dict[Key, Outcome]


@dataclass(frozen=True)
class Restore:
    source: str  # the table's name
    listed: frozenset[str]  # the refs of the accounts that the operator lists as closed
    started_at: int  # epoch milliseconds; the same after a resume
    dry_run: bool

    @property
    def stamp(self) -> Item:
        """On every write, so that a reader of the table's stream can tell it from an event."""
        return {_STAMP: clock.now()}

    def present(self, keys: Sequence[Key]) -> Outcomes:
        """Those that the stack has. This restore may have copied one ahead of its turn."""
        return {
            key: Outcome.ALREADY_THERE if item.get(_STAMP, 0) < self.started_at else Outcome.COPIED
            for key, item in reads.get_many(keys).items()
        }

    def copy(self, items: Sequence[Item], guards: Sequence[writes.Write] = ()) -> Outcomes:
        """Those that the stack lacks. Raises Unmet if a guard fails, or one has appeared since."""
        current = [item for item in items if is_current(item, clock.now())]
        outcomes = self.present(list(map(key_of, current)))
        missing = [item for item in current if key_of(item) not in outcomes]
        for start in range(0, len(missing), PER_TRANSACTION):
            self.apply(missing[start : start + PER_TRANSACTION], guards)
        return outcomes | dict.fromkeys(map(key_of, missing), Outcome.COPIED)

    def apply(self, new_items: Sequence[Item], also: Sequence[writes.Write]) -> None:
        if not self.dry_run:
            writes.apply(*(writes.copy({**item, **self.stamp}) for item in new_items), *also)


def was_restored(item: Item) -> bool:
    return _STAMP in item
