"""Step 2: looking up the person as they are now, planning, and taking a slot of their cap."""

from dataclasses import dataclass, replace

from pushkeep import clock
from pushkeep.catalog.loading import get_catalog
from pushkeep.catalog.models import Catalog
from pushkeep.channels.registry import CHANNELS
from pushkeep.channels.targets import Recipient
from pushkeep.delivery import cap, collapse
from pushkeep.delivery.plan import Plan, Situation, is_open, needs_slot, plan
from pushkeep.jobs.leases import Lease
from pushkeep.notifications import store
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Notification
from pushkeep.subscriptions import store as subscriptions


@dataclass(frozen=True)
class Addressed:
    notification: Notification
    lease: Lease
    recipient: Recipient
    plan: Plan


def address(notification: Notification, lease: Lease, *, is_cancelled: bool) -> Addressed | None:
    """None if the account is closed, in which case the notification is erased."""
    owner = subscriptions.load_owner(notification.id.ref)
    if owner.participant.closure:
        store.discard(notification)
        return None
    catalog = get_catalog()
    preferences = owner.participant.effective_preferences
    recipient = Recipient(owner, preferences, preferences.language(catalog))
    if wording := notification.wording:
        for name, value in wording.for_reader(owner.participant.reader(catalog), catalog).items():
            setattr(notification, name, value)

    newer = collapse.successors(notification, recipient)
    situation = Situation(
        notification=notification,
        preferences=preferences,
        catalog=catalog,
        channels={
            channel.name: channel.find_targets(notification, recipient)
            for channel in CHANNELS
            if is_open(channel.name, notification.deliveries)
        },
        now=clock.now(),
        claims=lease.claims,
        is_cancelled=is_cancelled or owner.participant.is_locked_out,
        superseded=collapse.reached_by(newer, recipient),
    )
    planned = plan(situation)
    if needs_slot(situation, planned) and not cap.take_slot(
        owner.participant, notification.id, leave_one_for=_still_needs_a_slot(newer, catalog)
    ):
        planned = plan(replace(situation, is_over_the_cap=True))
    return Addressed(notification, lease, recipient, planned)


def _still_needs_a_slot(newer: list[Notification], catalog: Catalog) -> NotificationId | None:
    """An older update's mail must not take the last slot from the newest update."""
    if newer and newer[-1].status == "pending" and catalog.is_capped(newer[-1].kind):
        return newer[-1].id
    return None
