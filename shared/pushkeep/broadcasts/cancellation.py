"""Whether a notification's broadcast has been stopped since it was stored."""

from pushkeep.broadcasts import store
from pushkeep.notifications.models import Notification


def is_cancelled(notification: Notification) -> bool:
    """A retraction counts at once, though it takes time to reach each entry."""
    if notification.count == 1:
        return notification.broadcast is not None and store.is_halted(notification.broadcast)
    # A batch that has grown is no broadcast's alone, so only a retraction stops it.
    broadcasts = {notification.broadcast, notification.latest_broadcast}
    return any(store.is_retracted(id) for id in broadcasts if id)
