"""Accepting, showing and withdrawing a single send."""

from pushkeep import clock, idempotency
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code, Refusal
from pushkeep.jobs import due, queue
from pushkeep.jobs.models import Job, Task
from pushkeep.notifications import ids, store
from pushkeep.notifications.compose import address, compose
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Notification
from pushkeep.participants import store as participants
from pushkeep.participants.lookup import addressee
from pushkeep.participants.preferences import Preferences
from pushkeep.sending.requests import Send
from pushkeep.telemetry import count, logger


def accept(
    send: Send, client: str | None, idempotency_key: str | None
) -> tuple[Notification, bool]:
    """The notification, and whether this request is the one that made it."""
    catalog = get_catalog()
    try:
        message = compose(send, catalog)
    except Refusal:
        # The catalogue may have changed since the first request, and a 422 would mean "not sent".
        id = idempotency.earlier_id(client, idempotency_key, send)
        if id and (earlier := store.get(_parsed(id))):
            return earlier, False
        raise
    position = ids.new_position(send.due_at())
    participant = addressee(send.user_id)
    if participant.closure:
        raise Refusal(Code.ACCOUNT_CLOSED)
    new_id = NotificationId(position, participant.ref)
    reservation = idempotency.reserve(client, idempotency_key, send, str(new_id))

    language = (participant.preferences or Preferences()).language(catalog)
    notification = address(message, _parsed(reservation.id), send.user_id, language, catalog)
    notification.idempotency = reservation.record
    later = notification.created_at if notification.created_at > clock.now() else None
    if later:
        notification.wording = message.wording

    job = Job(task=Task.DELIVER, id=reservation.id)
    if earlier := store.create(notification, due.at(job, later) if later else due.at_once(job)):
        return earlier, False
    # A closure that got in between may have missed it. Delivery would tidy up, but only when due.
    if later and participants.get(notification.id.ref).closure:
        store.discard(notification)
        raise Refusal(Code.ACCOUNT_CLOSED)
    queue.enqueue_best_effort(job, at=later)
    count("NotificationsAccepted")
    logger.info("Accepted", extra={"notification_id": reservation.id})
    return notification, True


def get(id: str) -> Notification:
    return _found(store.get(_parsed(id)))


def withdraw(id: str) -> None:
    if _found(store.cancel(_parsed(id))).status != "cancelled":
        raise Refusal(Code.ALREADY_SENT)


def _parsed(text: str) -> NotificationId:
    if (id := ids.parse(text)) is None:
        raise Refusal(Code.NOT_FOUND)
    return id


def _found(notification: Notification | None) -> Notification:
    if notification is None:
        raise Refusal(Code.NOT_FOUND)
    return notification
