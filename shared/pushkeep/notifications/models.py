"""A notification as stored: the message, what its owner did with it, and how delivery went."""

from datetime import datetime, timedelta

from pydantic import Field

from pushkeep.catalog.texts import Text
from pushkeep.fields import Model, Severity, Urgency
from pushkeep.idempotency import Reservation
from pushkeep.notifications import ids
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.log import Delivery, Status


class Wording(Model):
    title: Text
    body: Text


class Envelope(Model):
    """What a sender asked for, apart from the words and the addressee."""

    community_id: str | None = None
    rule_id: str
    kind: str | None = None
    private: bool = False
    family: str
    type: str
    severity: Severity
    url: str
    lifetime: int  # the send's ttl, in seconds
    urgency: Urgency | None = None
    collapse_key: str | None = None
    accepted_at: datetime | None = None  # only with a collapse key; see `sequence`


class Message(Envelope):
    """Ready to be addressed: its rule and facts are resolved, but no language is chosen."""

    wording: Wording


class Notification(Envelope):
    id: NotificationId
    user_id: str
    title: str
    body: str
    wording: Wording | None = None  # until a scheduled one goes out: the language may change
    status: Status = "pending"
    read_at: datetime | None = None
    clicked_at: datetime | None = None
    click_action: str | None = None
    deleted_at: datetime | None = None
    deliveries: list[Delivery] = Field(default_factory=list)
    idempotency: str | None = None  # so that erasure finds that record too
    broadcast: str | None = None
    page: int | None = None  # of that broadcast

    @property
    def created_at(self) -> datetime:
        """For a scheduled notification, the time it is due."""
        return ids.time_of(self.id.position)

    @property
    def reservation(self) -> Reservation:
        return Reservation(str(self.id), self.idempotency)

    @property
    def deliver_by(self) -> datetime:
        return self.created_at + timedelta(seconds=self.lifetime)

    @property
    def sequence(self) -> tuple[datetime, datetime, str]:
        """Of those with one collapse key, the highest is the newest, also if due together."""
        return self.created_at, self.accepted_at or self.created_at, self.id.position
