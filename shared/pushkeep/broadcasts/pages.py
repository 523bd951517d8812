"""Delivering one page of a broadcast. Doing it again adds no entry and sends nothing twice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pushkeep.broadcasts import store
from pushkeep.broadcasts.circuit_breaker import divert_if_silent
from pushkeep.broadcasts.models import Broadcast, Counts, RecipientPage
from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.webpush import transport
from pushkeep.delivery import attempt
from pushkeep.delivery.attempt import Attempt
from pushkeep.delivery.channels import always_send
from pushkeep.jobs import leases
from pushkeep.keys.api import digest
from pushkeep.notifications import ids
from pushkeep.notifications import store as notifications
from pushkeep.notifications.compose import address
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Status
from pushkeep.participants.lookup import addressees
from pushkeep.participants.models import Participant
from pushkeep.participants.preferences import Preferences
from pushkeep.runtime import concurrently
from pushkeep.table import writes
from pushkeep.telemetry import logger

Recipient = tuple[str, Participant]  # with the user id that they were listed under

_COUNTED_AS = {None: "skipped", "pending": "deferred", "cancelled": "suppressed"}


def deliver_page(page_id: str) -> None:
    if (claimed := leases.claim(store.page_key(page_id))) is None:
        return
    lease, page = claimed[0], RecipientPage.model_validate(claimed[1])
    with lease.given_back_on_failure():
        broadcast = store.get(page.broadcast)
        if broadcast is None or broadcast.cancelled or broadcast.nonce != page.nonce:
            writes.try_apply(lease.delete())
            return
        counts = _deliver(broadcast, page)
        writes.try_apply(lease.delete(), store.count_page(broadcast.id, counts))
    logger.info("Page done", extra={"broadcast_id": broadcast.id, "counts": dict(counts)})


def deliver_deferred(id: str) -> None:
    """A recipient's retry, or their push after quiet hours. Cancelling stops these too."""
    if (claimed := attempt.claim(id)) is None:
        return
    lease, notification = claimed
    with lease.given_back_on_failure():
        cancelled = store.is_halted(notification.broadcast or "")
    # First tries come from the queue of pages. Retries have their own, where waiting is harmless.
    gate = always_send if notification.deliveries else divert_if_silent
    if judged := attempt.judge(lease, notification, cancelled=cancelled):
        judged.carry_out(gate)


def _deliver(broadcast: Broadcast, page: RecipientPage) -> Counts:
    # One entry per person, also for one who is listed under both subject and alias.
    recipients = {
        person.ref: (user_id, person)
        for user_id, person in zip(page.user_ids, addressees(page.user_ids), strict=True)
        if not person.closure and broadcast.includes(person.communities)
    }
    statuses = _serve(broadcast, page, recipients.values())
    tally = Counter(_COUNTED_AS.get(status, status) for status in statuses)
    reached = len(statuses) - tally["skipped"]
    return Counts.model_validate(
        {**tally, "recipients": reached, "skipped": len(page.user_ids) - reached}
    )


def _serve(
    broadcast: Broadcast, page: RecipientPage, recipients: Iterable[Recipient]
) -> list[Status | None]:
    """Store calls run on threads, and encryption on one. Answers are logged side by side.

    One recipient's failure is raised only once the others' answers are safe.
    """
    failures: list[Exception] = []

    def enter(recipient: Recipient) -> Attempt | Status | None:
        with _set_aside(failures):
            return _enter(broadcast, page, recipient)
        return None

    entered = concurrently(enter, recipients)
    attempts = [each for each in entered if isinstance(each, Attempt)]
    settled = [each for each in entered if not isinstance(each, Attempt)]
    under_way = []
    with transport.together() as post:
        for each in attempts:
            with _set_aside(failures):
                each.push(post, divert_if_silent)
                under_way.append(each)
    finished = concurrently(Attempt.finish, under_way)
    if failures:
        raise failures[0]
    return [*settled, *finished]


@contextmanager
def _set_aside(failures: list[Exception]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failures.append(error)


def _enter(
    broadcast: Broadcast, page: RecipientPage, recipient: Recipient
) -> Attempt | Status | None:
    """A status if an earlier run of this page served them; None if they are skipped."""
    (user_id, person), catalog = recipient, get_catalog()
    position = ids.new_position(broadcast.created_at, digest("broadcast", broadcast.id, person.ref))
    id = NotificationId(position, person.ref)
    language = (person.preferences or Preferences()).language(catalog)
    notification = address(broadcast.message, id, user_id, language, catalog)
    notification.broadcast, notification.page = broadcast.id, page.number

    lease, work = leases.for_new_item(notifications.key(id), attempt.job_for(notification))
    if earlier := notifications.create(notification, work):
        if earlier.page != page.number:
            return None
        if earlier.status != "pending" or (claimed := attempt.claim(str(id))) is None:
            return earlier.status
        lease, notification = claimed
    return attempt.judge(lease, notification)
