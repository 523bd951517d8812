"""What a restore must hold to for a guest: one live browser, which leads to no other guest."""

from pushkeep.participants import guest_lookups
from pushkeep.participants.models import Guest, Participant
from pushkeep.subscriptions.models import Browser
from pushkeep.table import reads
from pushkeep.table.items import Item


def settle_lookup(person: Participant) -> list[Item]:
    """Gives the look-up item if the stack lacks it.

    If it has one that is not theirs, the subscription has ended or passed on, and they lose it.
    """
    guest = person.guest
    if guest is None or guest.lookup is None:
        return []
    stored = reads.get(guest_lookups.key(guest.lookup))
    if stored is None:
        return [guest_lookups.item_of(person.ref, guest.lookup, guest.until)]
    if stored.get("ref") != person.ref:
        person.guest = guest.model_copy(update={"lookup": None})
    return []


def browsers_to_restore(old: Guest, new: Guest, missing: list[Browser]) -> list[Browser]:
    """The live one only if it is still the one by which the guest is found, and then first."""
    live = [each for each in missing if each.live and old.lookup == new.lookup]
    return [*live, *(each for each in missing if not each.live)]
