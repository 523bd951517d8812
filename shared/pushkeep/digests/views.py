"""A person's digest as their export and support see it."""

from datetime import datetime

from pydantic import Field

from pushkeep.digests.store import Digest
from pushkeep.fields import Model
from pushkeep.notifications.log import Delivery


class DigestView(Model):
    next_at: datetime | None = Field(description="It is sent only if something is unread by then.")
    last_sent_for: datetime | None = Field(description="When the last that was sent fell due.")
    last_try: Delivery | None


def show_digest(digest: Digest) -> DigestView:
    return DigestView(
        next_at=digest.slot.at if digest.slot else None,
        last_sent_for=digest.last_sent.at if digest.last_sent else None,
        last_try=digest.delivery,
    )
