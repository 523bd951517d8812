"""The support view. It shows how delivery went, and never a notification's text."""

import heapq
from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from pydantic import Field

from pushkeep import clock, mailboxes
from pushkeep.account.diagnosis import Cause, Facts, diagnose
from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import eligibility
from pushkeep.delivery import cap
from pushkeep.fields import Model
from pushkeep.keys.api import api_keys_with
from pushkeep.notifications import store as notifications
from pushkeep.notifications.log import Delivery
from pushkeep.notifications.views import ShownStatus, show_with_deliveries
from pushkeep.participants.lookup import addressee, inboxes_of
from pushkeep.participants.models import Participant
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences import views as preference_views
from pushkeep.preferences.calendar import quiet_until
from pushkeep.subscriptions import journal
from pushkeep.subscriptions import store as subscriptions
from pushkeep.subscriptions.models import Browser
from pushkeep.subscriptions.views import JournalView, RecordView, show_entry, show_records

JOURNAL_ENTRIES = 50
OUTCOMES = 20
LOOK_BACK = 500


class OutcomeView(Model):
    id: str
    rule_id: str
    kind: str | None
    status: ShownStatus
    created_at: datetime
    deliveries: list[Delivery]


class SupportView(Model):
    diagnosis: list[str] = Field(description="Why pushes do or do not arrive, and who can mend it.")
    causes: list[Cause] = Field(description="A stable name for each sentence of the diagnosis.")
    preferences: preference_views.PreferencesView = Field(description="With the address masked.")
    email_block: mailboxes.Block | None
    used_today: int = Field(description="Of max_per_day.")
    records: list[RecordView]
    journal: list[JournalView]
    outcomes: list[OutcomeView] = Field(description="The latest notifications that fell due.")


def explain(user_id: str) -> SupportView:
    state = subscriptions.load(addressee(user_id).ref)
    person = state.participant
    lifecycle = state.lifecycle
    now = clock.now()
    chosen = person.preferences or Preferences()
    records = show_records(lifecycle.browsers.values(), lifecycle.policy)
    entries = [] if person.closure else _journal(person)
    outcomes = [] if person.closure else _outcomes(person, lifecycle.browsers.values())
    facts = Facts(
        closed=person.closure is not None,
        records=records,
        journal=entries,
        deliveries=[entry for outcome in outcomes for entry in outcome.deliveries],
        retired_keys=set(filter(_is_retired, {record.key_version for record in records})),
        refused_kinds=[
            kind for kind in chosen.refused_kinds if chosen.refuses(kind, get_catalog())
        ],
        used_today=len(cap.used_today(person, now)),
        daily_limit=chosen.daily_limit,
        is_quiet=quiet_until(now, chosen.quiet_hours, chosen.zone) is not None,
        email_obstacle=eligibility.obstacle(chosen),
    )
    findings = diagnose(facts)
    shown = preference_views.show(chosen)
    return SupportView(
        diagnosis=list(findings.values()),
        causes=list(findings),
        preferences=shown.model_copy(update={"email": _masked(chosen.email)}),
        email_block=mailboxes.block_on(chosen.email) if chosen.email else None,
        used_today=facts.used_today,
        records=records,
        journal=entries,
        outcomes=outcomes,
    )


def _journal(person: Participant) -> list[JournalView]:
    entries = journal.newest_first(person.ref, None, JOURNAL_ENTRIES)
    return [show_entry(entry) for _, entry in islice(entries, JOURNAL_ENTRIES)]


def _outcomes(person: Participant, browsers: Iterable[Browser]) -> list[OutcomeView]:
    """The latest, and any older one that says why a browser's last push was refused."""
    unexplained = [
        {record.id for record in browser.records}
        for browser in browsers
        if any(record.delivery_state == "rejected" for record in browser.live)
    ]
    inboxes = [notifications.latest(ref, OUTCOMES) for ref in inboxes_of(person)]
    newest = heapq.merge(*inboxes, key=lambda each: each.id, reverse=True)
    shown: list[OutcomeView] = []
    for notification in islice(newest, LOOK_BACK):
        tried = {each.record_id for each in notification.deliveries if each.attempts}
        remaining = [ids for ids in unexplained if ids.isdisjoint(tried)]
        if len(shown) < OUTCOMES or remaining != unexplained:
            shown.append(OutcomeView.model_validate(dict(show_with_deliveries(notification))))
        unexplained = remaining
        if len(shown) >= OUTCOMES and not unexplained:
            break
    return shown


def _is_retired(key_version: str) -> bool:
    return key_version not in api_keys_with(key_version).vapid_public_keys


def _masked(address: str | None) -> str | None:
    return address and f"{address[0]}***@{address.rpartition('@')[2]}"
