"""The daily cap. A slot is taken by a conditional write, so it is exact under concurrency."""

from datetime import datetime

from pushkeep import clock
from pushkeep.errors import Unavailable
from pushkeep.notifications.ids import NotificationId
from pushkeep.participants import store
from pushkeep.participants.models import DailyCap, Participant
from pushkeep.preferences.calendar import end_of_day
from pushkeep.table import writes


def today(participant: Participant, now: datetime) -> DailyCap | None:
    """A change of time zone can lengthen the day that is being counted, but never cut it short."""
    cap = participant.cap
    zone = participant.effective_preferences.zone
    return cap if cap and now < max(cap.until, end_of_day(cap.opened_at, zone)) else None


def used_today(participant: Participant, now: datetime) -> list[str]:
    """The slots taken so far, including those taken under an alias before it was linked."""
    inherited = [cap for cap in participant.inherited_caps or [] if now < cap.until]
    return [slot for cap in (today(participant, now), *inherited) if cap for slot in cap.slots]


def take_slot(
    participant: Participant, id: NotificationId, leave_one_for: NotificationId | None = None
) -> bool:
    """Whether the notification may go out. Asking twice for one takes one slot."""
    slot = _slot_of(id)
    promised = [_slot_of(leave_one_for)] if leave_one_for else []
    for _ in writes.tries():
        now = clock.now()
        preferences = participant.effective_preferences
        used = used_today(participant, now)
        free = preferences.daily_limit - len({*used, *promised})
        if slot in used or free <= 0:
            return slot in used
        if (cap := today(participant, now)) is None:
            fresh = DailyCap(opened_at=now, until=end_of_day(now, preferences.zone), slots=[slot])
            write = store.open_cap(participant, fresh)
        else:
            write = store.take_slot(participant.ref, cap, slot, len(cap.slots) + free)
        try:
            writes.apply(write)
        except writes.Unmet as unmet:
            participant = store.from_item(participant.ref, unmet.item)
            if participant.closure or participant.revision is None:
                return False
        else:
            return True
    raise Unavailable


def _slot_of(id: NotificationId) -> str:
    return id.position[-12:]
