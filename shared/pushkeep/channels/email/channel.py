"""The email channel."""

from pushkeep import mailboxes
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings


def obstacle(preferences: Preferences) -> str | None:
    """Why no notification may be mailed, as the delivery log puts it."""
    if not (preferences.channel_email and preferences.email):
        return "email_off"
    if not settings().email_sender:
        return "email_not_configured"
    if not preferences.email_confirmed:
        return "email_unconfirmed"
    return "email_blocked" if mailboxes.block_on(preferences.email) else None
