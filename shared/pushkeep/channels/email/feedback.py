"""Bounces and complaints, which SES reports after it has accepted a mail."""

from email.utils import parseaddr
from typing import Any

from pushkeep import mailboxes
from pushkeep.mailboxes import BlockReason
from pushkeep.telemetry import count


def record(event: dict[str, Any]) -> None:
    """A full mailbox or another soft bounce blocks nothing."""
    match event:
        case {"bounce": {"bounceType": "Permanent", "bouncedRecipients": recipients}}:
            _block(recipients, "bounce")
        case {"complaint": {"complaintFeedbackType": "not-spam"}}:
            pass
        case {"complaint": {"complainedRecipients": recipients}}:
            _block(recipients, "complaint")


def _block(recipients: list[dict[str, str]], reason: BlockReason) -> None:
    for recipient in recipients:
        mailboxes.block(parseaddr(recipient["emailAddress"])[1], reason)
        count("AddressesBlocked", reason=reason)
