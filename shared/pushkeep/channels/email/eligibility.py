"""Whether a person can be mailed."""

from pushkeep import mailboxes
from pushkeep.notifications.log import Reason
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings


def obstacle(preferences: Preferences) -> Reason | None:
    """Why no notification may be mailed."""
    if not (preferences.channel_email and preferences.email):
        return Reason.EMAIL_OFF
    if not settings().email_sender:
        return Reason.EMAIL_NOT_CONFIGURED
    if not preferences.email_confirmed:
        return Reason.EMAIL_UNCONFIRMED
    return Reason.EMAIL_BLOCKED if mailboxes.block_on(preferences.email) else None
