"""Accepting, showing and withdrawing a single send."""

from pushkeep import clock, idempotency
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code, Refusal, Unavailable
from pushkeep.idempotency import Reservation
from pushkeep.jobs import due, queue
from pushkeep.jobs.models import Job, Task
from pushkeep.notifications import ids, store
from pushkeep.notifications.compose import compose, personalize
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Notification
from pushkeep.participants import store as participants
from pushkeep.participants.lookup import addressee
from pushkeep.participants.preferences import Preferences
from pushkeep.sending.limits import check_fits_one_item
from pushkeep.sending.requests import Send
from pushkeep.telemetry import count, logger


def accept(
    send: Send, client: str | None, idempotency_key: str | None
) -> tuple[Notification, bool]:
    """The notification, and whether this request is the one that made it."""
    try:
        notification = _draft(send)
    except Refusal as refusal:
        # The catalogue may have changed since the first request, and a 422 would mean "not sent".
        if refusal.code is Code.INVALID_REQUEST:
            id = idempotency.earlier_id(client, idempotency_key, send)
            earlier = store.get(_parsed(id)) if id else None
            if earlier:
                return earlier, False
        raise
    reservation = _reserve(send, client, idempotency_key, notification.id)
    notification = _under_reserved_id(notification, reservation)
    later = notification.created_at if notification.created_at > clock.now() else None

    job = Job(task=Task.DELIVER, id=reservation.id)
    if earlier := store.create(notification, due.at(job, later) if later else due.at_once(job)):
        return earlier, False
    # An account closed since the look-up would keep this notification until it falls due.
    if later and participants.get(notification.id.ref).closure:
        store.discard(notification)
        raise Refusal(Code.ACCOUNT_CLOSED)
    queue.enqueue_best_effort(job, at=later)
    count("NotificationsAccepted")
    logger.info("Accepted", extra={"notification_id": reservation.id})
    return notification, True


def _draft(send: Send) -> Notification:
    """Writes nothing, so that a refused request does not use up its idempotency key."""
    catalog = get_catalog()
    message = compose(send, catalog)
    position = ids.new_position(send.due_at())
    participant = addressee(send.user_id)
    if participant.closure:
        raise Refusal(Code.ACCOUNT_CLOSED)
    id = NotificationId(position, participant.ref)
    language = (participant.preferences or Preferences()).language(catalog)
    notification = personalize(message, id, send.user_id, language, catalog)
    if notification.created_at > clock.now():
        notification.wording = message.wording
        check_fits_one_item(notification)
    return notification


def _reserve(send: Send, client: str | None, key: str | None, id: NotificationId) -> Reservation:
    reservation = idempotency.reserve(client, key, send, str(id))
    reserved = _parsed(reservation.id)
    if reserved.ref == id.ref or store.get(reserved):
        return reservation
    # An earlier request failed, and the name has changed hands since. An id names its owner.
    reservation = idempotency.reserve(client, key, send, str(id), unused_id=reservation.id)
    if _parsed(reservation.id).ref != id.ref:
        raise Unavailable  # That request may yet store its notification.
    return reservation


def _under_reserved_id(draft: Notification, reservation: Reservation) -> Notification:
    """The id may be that of an earlier request that failed, but the ttl runs from this one.

    The stored lifetime counts from the id's time, so it grows by the time between the two.
    """
    id = _parsed(reservation.id)
    delay = draft.created_at - ids.time_of(id.position)
    lifetime = draft.lifetime + max(0, int(delay.total_seconds()))
    reserved = {"id": id, "lifetime": lifetime, "idempotency": reservation.record}
    return draft.model_copy(update=reserved)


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
