"""Giving one person's rows to the lifecycle. The file is older than anything the stack knows."""

from dataclasses import replace
from enum import Enum
from functools import cached_property

from pushkeep.errors import Refusal
from pushkeep.keys.api import api_keys
from pushkeep.participants import store as participants
from pushkeep.settings import settings
from pushkeep.subscriptions import journal, routes, store
from pushkeep.subscriptions.lifecycle import MAX_LIVE_BROWSERS, MAX_RECORDS
from pushkeep.subscriptions.models import Browser, Consent, Record, SealedSubscription
from pushkeep.subscriptions.store import State
from pushkeep_cli.operate.importing.rows import Row

_JOURNAL_PAGE = 200


class Outcome(Enum):
    IMPORTED = "imported"
    IMPORTED_ON_TRUST = "imported, though its user_id may be an alias"
    KEY_CORRECTED = "moved to the key that the row names"
    ALREADY_THERE = "already there"
    OTHER_KEYS = "skipped: the stack has this endpoint with other keys, and keeps those"
    ENDED = "skipped: it has ended, expired or gone stale"
    ACCOUNT_CLOSED = "skipped: the account is closed"
    # The rest are faults.
    CONTESTED_NAME = "user_id: is, or was, somebody else's alias; give the person's subject"
    HOST_NOT_ALLOWED = "endpoint: not https on a known push host; see EXTRA_PUSH_HOSTS"
    WHICH_KEY = "key_version: missing, and the stack has several keys; give --key-version"
    TOO_MANY = f"a person can have {MAX_LIVE_BROWSERS} browsers, each with {MAX_RECORDS} records"


def adopt(user_id: str, rows: list[Row], *, dry_run: bool) -> list[Outcome]:
    """One transaction for all the rows. Gives their outcomes, in order."""
    state = store.load(participants.ref_for(user_id))
    named = state.participant
    if named.linked_to:
        if named.claimed_by != named.linked_to:
            return [Outcome.CONTESTED_NAME] * len(rows)
        state = store.load(named.linked_to)

    def transition(state: State) -> list[Outcome]:
        person = state.participant
        if person.closure:
            return [Outcome.ACCOUNT_CLOSED] * len(rows)
        if person.claimed_by:
            return [Outcome.CONTESTED_NAME] * len(rows)
        person.user_id = person.user_id or user_id
        outcomes = list(map(_Adoption(state).take, rows))
        if person.is_subject or _cannot_be_alias(user_id):
            return outcomes
        return [Outcome.IMPORTED_ON_TRUST if o is Outcome.IMPORTED else o for o in outcomes]

    return transition(state) if dry_run else store.change(state.participant.ref, transition, state)


def _cannot_be_alias(user_id: str) -> bool:
    config = settings()
    return config.alias_claim.lower() == "none" or bool(config.subject_pattern.fullmatch(user_id))


class _Adoption:
    def __init__(self, state: State) -> None:
        self._person = state.participant
        self._lifecycle = state.lifecycle

    def take(self, row: Row) -> Outcome:
        try:
            sealed = routes.seal(self._person.ref, row.subscription, row.key_version)
        except Refusal:
            return Outcome.HOST_NOT_ALLOWED
        browser = self._lifecycle.browsers.get(sealed.browser_id)
        consent = row.consent
        if self._has_ended(browser, sealed, consent):
            return Outcome.ENDED
        if browser:
            return self._add_to(browser, sealed, consent)
        if sealed.key_version is None and len(api_keys().vapid_public_keys) > 1:
            return Outcome.WHICH_KEY
        # The lifecycle would make room by ending a browser that has really been seen.
        if sum(bool(each.live) for each in self._lifecycle.browsers.values()) >= MAX_LIVE_BROWSERS:
            return Outcome.TOO_MANY
        self._lifecycle.subscribe(sealed, consent, "imported")
        return Outcome.IMPORTED

    def _add_to(self, browser: Browser, sealed: SealedSubscription, consent: Consent) -> Outcome:
        if browser.keys_hash != sealed.keys_hash:
            return Outcome.OTHER_KEYS
        # Once a push has been accepted, the key on record is the right one.
        if any(record.delivery_state == "accepted" for record in browser.live):
            sealed = replace(sealed, key_version=None)
        record = next((each for each in browser.live if each.is_same_as(consent)), None)
        if record and sealed.key_version in (None, record.key_version):
            return Outcome.ALREADY_THERE
        if not record and len(browser.records) >= MAX_RECORDS:
            return Outcome.TOO_MANY
        self._lifecycle.subscribe(sealed, consent, "imported")
        return Outcome.KEY_CORRECTED if record else Outcome.IMPORTED

    def _has_ended(
        self, browser: Browser | None, sealed: SealedSubscription, consent: Consent
    ) -> bool:
        if browser is None:
            has_expired = sealed.expires_at is not None and sealed.expires_at <= self._lifecycle.now
            return has_expired or sealed.browser_id in self._remembered
        if not any(record.is_sendable for record in browser.live):
            return True
        if any(record.is_same_as(consent) for record in browser.live):
            return False
        past = [*browser.records, *self._remembered.get(browser.id, [])]
        return any(record.is_same_as(consent) for record in past)

    @cached_property
    def _remembered(self) -> dict[str, list[Record]]:
        """By browser. A record that only the journal still names has ended."""
        records: dict[str, list[Record]] = {}
        if self._person.revision:
            for _, entry in journal.newest_first(self._person.ref, None, _JOURNAL_PAGE):
                records.setdefault(entry.browser_id, []).append(entry.record)
        return records
