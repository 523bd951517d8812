"""Finding out whether an account is closed, in a way that a later closure cannot slip past."""

from collections.abc import Container
from functools import cache, partial

from pushkeep import clock
from pushkeep.participants import store as participants
from pushkeep.participants.models import Closure, Participant
from pushkeep.table import writes
from pushkeep_cli.operate.recovery import merging
from pushkeep_cli.operate.recovery.copying import Restore

# Its date is not known, so it counts as lapsed and leaves no marker.
_LISTED = Closure(at=clock.EPOCH, until=clock.EPOCH)


class Closures:
    """For one attempt: it reads each participant once, from the source and from the stack."""

    def __init__(self, restore: Restore) -> None:
        self._listed = restore.listed
        self._read: dict[str, Participant] = {}
        self.old = cache(partial(participants.get, table=restore.source))

    def current(self, ref: str) -> Participant:
        if ref not in self._read:
            self._read[ref] = participants.get(ref)
        return self._read[ref]

    def of(self, ref: str | None) -> Closure | None:
        if ref is None:
            return None
        old = self.old(ref)
        found = [
            merging.closure_since(old, self.current(ref)),
            *(merging.closure_by_alias(ref, self.old(a), self.current(a)) for a in old.aliases),
            _LISTED if ref in self._listed else None,
        ]
        return next(filter(None, found), None)

    def cover_items_of(self, ref: str) -> bool:
        """What lies under an alias is its first holder's."""
        return any(map(self.of, (ref, self.old(ref).claimed_by, self.current(ref).claimed_by)))

    def guards(self, but: Container[str] = ()) -> list[writes.Write]:
        """Conditions that fail if a participant that was read has changed, as by a closure."""
        return [
            participants.check_unchanged(each) for ref, each in self._read.items() if ref not in but
        ]
