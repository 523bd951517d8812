"""Recording that a push was clicked."""

from datetime import datetime, timedelta

from pushkeep import clock, signing
from pushkeep.errors import Code, Refusal
from pushkeep.keys.click import verify_click
from pushkeep.notifications import ids, store
from pushkeep.runtime import per_container
from pushkeep.telemetry import count

_ALARM_PERIOD = timedelta(minutes=15)


def track(token: str, action: str | None) -> None:
    notification_id = verify_click(token)
    if notification_id is None:
        count("ClickTokenRejected")
        _report_if_lost(token)
        raise Refusal(Code.INVALID_TOKEN)
    id = ids.parse(notification_id)
    notification = store.mark_clicked(id, action or "default") if id else None
    if notification is None or notification.status == "cancelled":
        raise Refusal(Code.NOT_FOUND)


def _report_if_lost(token: str) -> None:
    """No worker reads the answer, so a lost secret would go unseen without an alarm.

    Anyone can send junk. So only a token counts that names a notification that went out, whose id
    cannot be guessed, and a container counts each person once in the alarm's period.
    """
    id = ids.parse(str((signing.unverified_claims(token) or {}).get("notification_id")))
    if id is None:
        return
    now = clock.now()
    reported = _reported_at()
    if now < reported.get(id.ref, clock.EPOCH) + _ALARM_PERIOD:
        return
    notification = store.get(id)
    if notification and notification.status == "sent":
        reported[id.ref] = now
        count("ClicksLost")


@per_container
def _reported_at() -> dict[str, datetime]:
    return {}
