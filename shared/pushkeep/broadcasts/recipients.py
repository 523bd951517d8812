"""Whom a page's user ids mean. As for a send, that is fixed when the broadcast is accepted."""

from collections.abc import Sequence
from typing import NamedTuple

from pushkeep.broadcasts import store
from pushkeep.broadcasts.models import CLOSED, Broadcast, RecipientPage
from pushkeep.participants import store as participants
from pushkeep.participants.models import Participant


class Addressee(NamedTuple):
    user_id: str  # as listed
    listed_ref: str
    person: Participant  # another ref than that, if it was an alias that has been linked since


def refs_of(user_ids: Sequence[str]) -> list[str]:
    """Whose each id is now, in their order; CLOSED for a closed account."""
    refs = [participants.ref_for(user_id) for user_id in user_ids]
    named = participants.get_readable(*refs)
    owners = {ref: CLOSED if each.closure else each.linked_to or ref for ref, each in named.items()}
    return [owners.get(ref, ref) for ref in refs]


def mark(broadcast: Broadcast, refs: Sequence[str]) -> None:
    """Leaves an item with each recipient of a scheduled list, which their closure erases.

    A closure itself is forgotten after a month, and a broadcast can be due a year from now.
    """
    open_refs = list({ref for ref in refs if ref != CLOSED})
    store.put_markers(broadcast, open_refs)
    # A closure that got in between may have missed its marker.
    closed = [ref for ref, each in participants.get_readable(*open_refs).items() if each.closure]
    store.delete_markers(broadcast.id, broadcast.nonce, closed)


def of_page(broadcast: Broadcast, page: RecipientPage) -> list[Addressee]:
    """One for each person, also for one who is listed under both subject and alias."""
    refs = page.refs or refs_of(page.user_ids)
    listed = {ref: user_id for ref, user_id in zip(refs, page.user_ids, strict=True) if ref}
    holders = participants.get_readable(*(store.marked(page) if page.has_markers else listed))
    claimants = participants.get_readable(
        *{each.claimed_by for each in holders.values() if each.claimed_by}
    )
    found = {}
    for ref, holder in holders.items():
        person = claimants.get(holder.claimed_by) if holder.claimed_by else holder
        if person and not person.closure and broadcast.includes(person.communities):
            found[person.ref] = Addressee(listed[ref], ref, person)
    return list(found.values())
