"""Giving one owner's rows to the lifecycle. The file is older than anything the stack knows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from pushkeep.errors import Refusal
from pushkeep.keys.api import api_keys
from pushkeep.subscriptions import journal, routes
from pushkeep.subscriptions.lifecycle import MAX_LIVE_BROWSERS, MAX_RECORDS
from pushkeep.subscriptions.models import Browser, Consent, Record, SealedSubscription
from pushkeep.subscriptions.store import State
from pushkeep_cli.operate.importing import hints
from pushkeep_cli.operate.importing.outcomes import Outcome
from pushkeep_cli.operate.importing.rows import Row

_JOURNAL_PAGE = 200


class Adoption:
    def __init__(self, state: State, objection_to_new: Callable[[Row], Outcome | None]) -> None:
        """`objection_to_new` is asked about each row whose browser the owner does not have."""
        self._state = state
        self._person = state.participant
        self._lifecycle = state.lifecycle
        self._objection_to_new = objection_to_new

    def take(self, rows: list[Row]) -> list[Outcome]:
        outcomes = list(map(self._take, rows))
        stored = [row.hints for row, each in zip(rows, outcomes, strict=True) if each.is_stored]
        self._state.take_hints(hints.lacking_in(self._person.hints, stored))
        return outcomes

    def _take(self, row: Row) -> Outcome:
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
        if objection := self._objection_to_new(row):
            return objection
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
