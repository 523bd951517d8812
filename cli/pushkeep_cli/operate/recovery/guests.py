"""What a restore must hold to for a guest: one live browser, which leads to no other guest."""

from pushkeep.participants import guest_lookups
from pushkeep.participants.models import Guest, Participant
from pushkeep.subscriptions.models import Browser
from pushkeep.table import reads
from pushkeep.table.items import Item
from pushkeep_cli.operate.recovery.copying import Restore


def settle_lookup(restore: Restore, guest: Participant) -> list[Item]:
    """Gives the look-up item if it must be copied. Takes the guest's away if another has it now."""
    if guest.guest is None or guest.guest.lookup is None:
        return []
    holder = guest_lookups.ref_at(guest.guest.lookup)
    if holder == guest.ref:
        return []
    stored = reads.get(guest_lookups.key(guest.guest.lookup), restore.source)
    if holder is None and stored and stored["ref"] == guest.ref:
        return [stored]
    guest.guest = Guest(until=guest.guest.until)
    return []


def browsers_to_restore(old: Guest, new: Guest, missing: list[Browser]) -> list[Browser]:
    """The live one only if it is still the one by which the guest is found, and then first."""
    live = [each for each in missing if each.live and old.lookup == new.lookup]
    return [*live, *(each for each in missing if not each.live)]
