"""Writing preferences, as their owner or as an operator."""

from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code, Refusal
from pushkeep.jobs import queue
from pushkeep.participants import store
from pushkeep.participants.lookup import addressee, identity_of
from pushkeep.participants.models import Participant
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences import confirmations, replans
from pushkeep.preferences.changes import PreferencesChange
from pushkeep.table import writes


def change_own(caller: Caller, change: PreferencesChange) -> Preferences:
    def read_and_write() -> Preferences:
        identity = identity_of(caller)
        links = [store.save(alias) for alias in identity.register()]
        return _write(identity.subject, change, caller.verified_email, links)

    return writes.optimistically(read_and_write)


def change_for(user_id: str, change: PreferencesChange) -> Preferences:
    def read_and_write() -> Preferences:
        participant = addressee(user_id)
        if participant.closure:
            raise Refusal(Code.ACCOUNT_CLOSED)
        participant.user_id = participant.user_id or user_id
        return _write(participant, change, None, [])

    return writes.optimistically(read_and_write)


def _write(
    participant: Participant,
    change: PreferencesChange,
    verified_email: str | None,
    links: list[writes.Write],
) -> Preferences:
    old = participant.preferences
    new = participant.preferences = change.applied_to(old, get_catalog())
    if new.email and verified_email and new.email.lower() == verified_email.lower():
        new.email_proven = True
    wants_mail = bool(change.email or change.channel_email)
    request = confirmations.request(participant) if wants_mail else []
    replan = replans.request(participant.ref, old, new)
    writes.apply(store.save(participant), *links, *request, *replan)
    if request:
        queue.enqueue_best_effort(confirmations.job(participant.ref))
    if replan:
        queue.enqueue_best_effort(replans.job(participant.ref))
    return new
