"""What a participant does with their notifications."""

import heapq
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain, islice
from operator import call
from typing import Any

from pushkeep import clock
from pushkeep.auth.caller import Caller
from pushkeep.errors import Code, Refusal
from pushkeep.http.paging import Cursors, Page, PageQuery
from pushkeep.notifications import ids, store
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Notification
from pushkeep.notifications.views import NotificationView, show
from pushkeep.participants.identity import Identity
from pushkeep.participants.lookup import identity_of, inboxes_for, owns_inbox
from pushkeep.runtime import concurrently

COUNT_LIMIT = 1000
READ_ALL_SECONDS = 22
_READ_ALL_BATCH = 200


def page(caller: Caller, query: PageQuery, *, unread_only: bool) -> Page[NotificationView]:
    identity = identity_of(caller)
    cursors = Cursors("inbox", identity.subject.ref)
    below = cursors.read(query.cursor) or ids.position_after(clock.now())
    # One more than asked for tells whether there is a next page.
    wanted = query.offset + query.limit + 1
    found = list(islice(_newest_first(identity, unread_only, below, wanted), query.offset, wanted))
    shown = found[: query.limit]
    # The index may trail a write, so check each item's own state too.
    views = [
        show(each)
        for each in store.get_many(shown)
        if _is_in_inbox(each) and not each.deleted_at and not (unread_only and each.read_at)
    ]
    return Page(views, cursors.write(shown[-1].position) if len(found) > query.limit else None)


def count_unread(caller: Caller) -> int:
    """Stops counting at one above COUNT_LIMIT."""
    below = ids.position_after(clock.now())
    enough = COUNT_LIMIT + 1
    return len(list(islice(_newest_first(identity_of(caller), True, below, enough), enough)))


def read_all(caller: Caller, before: datetime | None) -> None:
    now = clock.now()
    budget = clock.Budget(READ_ALL_SECONDS)
    below = ids.position_after(max(clock.EPOCH, min(before or now, now)))
    unread = _newest_first(identity_of(caller), True, below, _READ_ALL_BATCH)
    while batch := list(islice(unread, _READ_ALL_BATCH)):
        if budget.spent:
            raise Refusal(Code.UNAVAILABLE, "Many were marked read, but more remain. Call again.")
        concurrently(store.mark_read, batch)


def get(caller: Caller, id: str) -> Notification:
    return _undeleted(store.get(_owned(caller, id)))


def read(caller: Caller, id: str) -> Notification:
    return _undeleted(store.mark_read(_owned(caller, id)))


def click(caller: Caller, id: str, action: str | None) -> Notification:
    notification = read(caller, id)
    return _undeleted(store.mark_clicked(notification.id, action))


def delete(caller: Caller, id: str) -> None:
    _found(store.mark_deleted(_owned(caller, id)))


def _newest_first(
    identity: Identity, unread: bool, below: str, wanted: int
) -> Iterator[NotificationId]:
    def opened(ref: str) -> Iterator[NotificationId]:
        listing = store.listed(ref, unread=unread, below=below, page_size=min(wanted, 5000))
        # Taking the first here makes the inboxes' first queries run side by side.
        return chain(list(islice(listing, 1)), listing)

    # Learning which former aliases are still theirs takes a read, so it runs beside the queries.
    refs = identity.possible_inboxes()
    steps: list[Callable[[], Any]] = [partial(inboxes_for, identity)]
    steps += [partial(opened, ref) for ref in refs]
    owned, *listings = concurrently(call, steps, threads=len(steps))
    return heapq.merge(*(listings[refs.index(ref)] for ref in owned), reverse=True)


def _owned(caller: Caller, text: str) -> NotificationId:
    id = ids.parse(text)
    is_due = id is not None and id.position < ids.position_after(clock.now())
    if id is None or not is_due or not owns_inbox(caller, id.ref):
        raise Refusal(Code.NOT_FOUND)
    return id


def _is_in_inbox(notification: Notification) -> bool:
    return notification.status != "cancelled"


def _found(notification: Notification | None) -> Notification:
    if notification is None or not _is_in_inbox(notification):
        raise Refusal(Code.NOT_FOUND)
    return notification


def _undeleted(notification: Notification | None) -> Notification:
    found = _found(notification)
    if found.deleted_at:
        raise Refusal(Code.NOTIFICATION_DELETED)
    return found
