"""A person as the channels see them, and the places where one channel can reach them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pushkeep.notifications.log import Reason
from pushkeep.participants.preferences import Preferences
from pushkeep.subscriptions.store import State


@dataclass(frozen=True)
class Recipient:
    state: State
    preferences: Preferences
    language: str

    @property
    def ref(self) -> str:
        return self.state.participant.ref


@dataclass(frozen=True)
class Target:
    """One browser, mailbox or the like."""

    provider: str  # for metrics
    address: Any = field(repr=False)  # only its channel looks at this
    record_id: str | None = None  # names it in the log; None where a channel has one target
    # Other ids under which an earlier attempt may have logged it.
    former_ids: frozenset[str] = frozenset()

    def is_logged_as(self, record_id: str | None) -> bool:
        return record_id == self.record_id or record_id in self.former_ids


@dataclass(frozen=True)
class Reach:
    """What one channel can do for one notification."""

    targets: Sequence[Target] = ()
    # Logged if there is no target to start with. None: the channel is off, and logs nothing.
    reason_if_empty: Reason | None = None
    # Logged for a retry whose target is no longer there.
    reason_if_lost: Reason = Reason.SUBSCRIPTION_ENDED
    not_before: datetime | None = None
    # The person could be reached, but does not want this notification in this way.
    suppressed_by: Reason | None = None

    @property
    def is_off(self) -> bool:
        return not self.targets and not self.reason_if_empty and not self.suppressed_by
