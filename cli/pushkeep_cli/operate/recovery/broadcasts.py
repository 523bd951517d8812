"""Restoring a broadcast. One that has fallen due goes no further, since it may have gone out."""

from collections.abc import Sequence

from pushkeep import clock
from pushkeep.broadcasts import store
from pushkeep.broadcasts.models import Broadcast, RecipientPage
from pushkeep.jobs import due
from pushkeep.participants.store import ref_for
from pushkeep.table import reads
from pushkeep.table.items import Item
from pushkeep_cli.operate.recovery.closures import Closures
from pushkeep_cli.operate.recovery.copying import Outcomes, Restore
from pushkeep_cli.operate.recovery.kinds import Kind, kind_of


def is_scheduled(restore: Restore, id: str) -> bool:
    """Whether it has yet to fall due. A cancellation in the stack counts."""
    broadcast = store.get(id) or store.get(id, restore.source)
    return broadcast is not None and not broadcast.cancelled and broadcast.created_at > clock.now()


def restore_broadcast(restore: Restore, id: str, items: Sequence[Item] = ()) -> Outcomes:
    """Of one that has fallen due, only the pages among `items` are copied."""
    broadcast = store.get(id, restore.source)
    if broadcast is None:
        return {}
    parts = list(store.parts(id, restore.source).values())
    if not is_scheduled(restore, id):
        is_over = broadcast.status == "done"
        outcomes = restore.copy(parts if is_over else list(map(store.as_cancelled, parts)))
        served = [item for item in items if kind_of(item) is Kind.BROADCAST_PAGE and "refs" in item]
        is_due = broadcast.created_at <= clock.now()
        return outcomes | restore.copy([_finished(broadcast, each) for each in served if is_due])
    # Pages first: without their broadcast they are dropped, but it could not end without them.
    pages = reads.get_many(store.page_keys(broadcast), restore.source).values()
    copies = [_page(restore, broadcast, item) for item in pages]
    return restore.copy(copies) | restore.copy(parts)


def _finished(broadcast: Broadcast, item: Item) -> Item:
    """It sends nothing more, but a retraction can use it, and one that was under way goes on."""
    page = RecipientPage.model_validate(item)
    work = due.at_once(store.page_job(broadcast, page.number)) if broadcast.retracted_at else {}
    return {**item, **store.as_finished(item["refs"]), **work}


def _page(restore: Restore, broadcast: Broadcast, item: Item) -> Item:
    page = RecipientPage.model_validate(item)
    # The first release gave no placeholders, by whose absence a closed account is skipped.
    if page.refs is None:
        closures = Closures(restore)
        page.user_ids = [id for id in page.user_ids if not _is_closed(closures, ref_for(id))]
    return store.page_item(broadcast, page)


def _is_closed(closures: Closures, ref: str) -> bool:
    return closures.of(closures.old(ref).linked_to or ref) is not None
