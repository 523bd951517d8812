"""Sending the mail that asks an address to confirm."""

from pushkeep import clock, mailboxes
from pushkeep.channels.answers import BACKOFF
from pushkeep.channels.email import emails, ses
from pushkeep.jobs import due, leases
from pushkeep.participants import store as participants
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences import confirmations
from pushkeep.table import writes


def send(ref: str) -> None:
    if (claimed := leases.claim(confirmations.key(ref))) is None:
        return
    lease, work = claimed
    with lease.given_back_on_failure():
        preferences = participants.get(ref).preferences or Preferences()
        address = preferences.email or ""
        # The limits were counted for that address, not for one given since.
        is_due = mailboxes.fingerprint(address) == work["address"] and not preferences.email_proven
        allowed = is_due and mailboxes.block_on(address) is None
        email = emails.confirmation(ref, preferences) if allowed else None
    attempts = int(work["attempts"])
    if email and ses.send(email).outcome == "retrying" and attempts < len(BACKOFF):
        again = due.at(confirmations.job(ref), clock.now() + BACKOFF[attempts])
        writes.apply_with_retry(lease.save({"attempts": attempts + 1, **again}))
    else:
        writes.apply_with_retry(lease.delete())
