"""What can become of a row that could be read."""

from enum import Enum

from pushkeep.subscriptions.lifecycle import MAX_LIVE_BROWSERS, MAX_RECORDS


class Outcome(Enum):
    IMPORTED = "imported"
    IMPORTED_ON_TRUST = "imported, though its user_id may be an alias"
    KEY_CORRECTED = "moved to the key that the row names"
    ALREADY_THERE = "already there"

    OPTED_OUT = "skipped: the row says that it has ended"
    OPTED_OUT_ELSEWHERE = "skipped: another row says that this subscription has, or may have, ended"
    OTHER_CHANNEL = "skipped: not Web Push"
    PRE_VAPID = (
        "skipped: a /gcm/send/ endpoint is from before VAPID, and no key can push to it; "
        "its browser must subscribe again"
    )
    HAS_USER_ELSEWHERE = "skipped: it has no user, and another row for this subscription has one"
    OTHER_KEYS = "skipped: the stack has this endpoint with other keys, and keeps those"
    ENDED = "skipped: it has ended, expired or gone stale"
    ACCOUNT_CLOSED = "skipped: the account is closed"
    GUEST_GONE = "skipped: its guest has since been claimed or erased, or has left"
    HELD_BY_GUEST = "skipped: a guest in the stack holds this subscription, and keeps it"
    GUEST_HAS_ANOTHER = "skipped: a guest is one browser, and this guest has or had another"

    # The rest are faults.
    NO_USER = "user_id: missing; to take such rows as guests, give --guests"
    CONTESTED_NAME = "user_id: is, or was, somebody else's alias; give the person's subject"
    HOST_NOT_ALLOWED = "endpoint: not https on a known push host; see EXTRA_PUSH_HOSTS"
    WHICH_KEY = "key_version: missing, and the stack has several keys; give --key-version"
    TOO_MANY = f"a person can have {MAX_LIVE_BROWSERS} browsers, each with {MAX_RECORDS} records"

    @property
    def is_import(self) -> bool:
        return self in (Outcome.IMPORTED, Outcome.IMPORTED_ON_TRUST)

    @property
    def is_stored(self) -> bool:
        return self.is_import or self in (Outcome.KEY_CORRECTED, Outcome.ALREADY_THERE)

    @property
    def is_skip(self) -> bool:
        return self.value.startswith("skipped: ")
