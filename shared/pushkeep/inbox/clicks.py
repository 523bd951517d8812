"""Recording that a push was clicked."""

from pushkeep.errors import Code, Refusal
from pushkeep.keys.click import verify_click
from pushkeep.notifications import ids, store
from pushkeep.telemetry import count


def track(token: str, action: str | None) -> None:
    notification_id = verify_click(token)
    if notification_id is None:
        # No worker reads this answer, so a lost secret would otherwise go unseen.
        count("ClickTokenRejected")
        raise Refusal(Code.INVALID_TOKEN)
    id = ids.parse(notification_id)
    notification = store.mark_clicked(id, action or "default") if id else None
    if notification is None or notification.status == "cancelled":
        raise Refusal(Code.NOT_FOUND)
