"""Notifications as their owner and their sender see them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from pushkeep import clock
from pushkeep.fields import Model, Severity
from pushkeep.notifications.log import Delivery, Status
from pushkeep.notifications.models import Notification

ShownStatus = Literal[Status, "scheduled"]


class NotificationView(Model):
    id: str
    user_id: str = Field(description="As the sender addressed it.")
    community_id: str | None
    rule_id: str
    kind: str | None
    family: str
    type: str
    severity: Severity
    title: str
    body: str
    url: str
    status: ShownStatus
    created_at: datetime = Field(description="For a scheduled notification, when it is due.")
    read_at: datetime | None
    clicked_at: datetime | None
    click_action: str | None
    deleted_at: datetime | None


class SendView(NotificationView):
    deliveries: list[Delivery]


def show(notification: Notification) -> NotificationView:
    return NotificationView.model_validate(_fields(notification))


def show_with_deliveries(notification: Notification) -> SendView:
    return SendView.model_validate(_fields(notification))


def _fields(notification: Notification) -> dict[str, Any]:
    waits = notification.status == "pending" and notification.created_at > clock.now()
    return {
        **dict(notification),
        "id": str(notification.id),
        "created_at": notification.created_at,
        "status": "scheduled" if waits else notification.status,
    }
