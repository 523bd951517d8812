"""Records and journal entries as callers see them: never with an endpoint or keys."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from pushkeep.fields import Model
from pushkeep.subscriptions.hosts import PushService
from pushkeep.subscriptions.models import (
    Action,
    Browser,
    DeliveryState,
    EndReason,
    JournalEntry,
    NextAction,
    Permission,
    Record,
    SubscriptionState,
)
from pushkeep.subscriptions.policy import Policy


class RecordView(Model):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    record_id: str
    browser_id: str = Field(description="The same for all records of one browser.")
    push_service: PushService
    purpose: str
    community_id: str | None
    origin: str | None
    service_worker_scope: str | None
    permission: Permission
    subscription_state: SubscriptionState
    delivery_state: DeliveryState
    key_version: str
    created_at: datetime
    last_reconciled_at: datetime
    retention_until: datetime
    next_action: NextAction
    reason: EndReason | None
    rotated_from: str | None


class JournalView(RecordView):
    action: Action
    at: datetime


def show_record(browser: Browser, record: Record, policy: Policy) -> RecordView:
    return RecordView.model_validate(
        {
            **_fields(record),
            "browser_id": browser.id,
            "push_service": browser.push_service,
            "next_action": policy.next_action(record),
        }
    )


def show_records(browsers: Iterable[Browser], policy: Policy) -> list[RecordView]:
    """Newest first."""
    views = [show_record(each, record, policy) for each in browsers for record in each.records]
    return sorted(views, key=lambda view: view.created_at, reverse=True)


def show_entry(entry: JournalEntry) -> JournalView:
    return JournalView.model_validate({**_fields(entry.record), **dict(entry)})


def _fields(record: Record) -> dict[str, object]:
    return {**dict(record), "record_id": record.id, "service_worker_scope": record.scope}
