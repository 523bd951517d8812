"""Moving a guest's browser to the person who has signed in on it."""

from dataclasses import replace

from pushkeep.account import closure
from pushkeep.auth.caller import Caller
from pushkeep.errors import Code, Refusal
from pushkeep.guests import lookup
from pushkeep.guests.messages import Claim
from pushkeep.live import notify
from pushkeep.participants import guest_tokens
from pushkeep.participants import store as participants
from pushkeep.participants.lookup import identity_with
from pushkeep.participants.models import Participant
from pushkeep.preferences.kinds import with_refusals_of
from pushkeep.subscriptions import device_tokens, routes, store, views
from pushkeep.subscriptions.messages import Rotated
from pushkeep.subscriptions.store import State


def claim(caller: Caller, request: Claim) -> Rotated:
    """One transaction gives the person the records and closes the guest: never both, or neither."""
    guest_id = guest_tokens.guest_id_in(request.guest_token)
    if guest_id is None:
        raise Refusal(Code.INVALID_TOKEN)
    ref = participants.own_ref(caller)
    sealed = routes.seal(ref, request.subscription, None)

    def transition(state: State) -> closure.Closing | None:
        guest = store.load(participants.guest_ref(guest_id))
        if not guest.participant.is_current_guest(state.lifecycle.now):
            return None
        browser = lookup.live_browser(guest, request.subscription)
        if browser is None:
            raise Refusal(Code.NOT_FOUND, "The guest has no live record on this subscription.")
        linked = identity_with(caller, state.participant).register()
        state.lifecycle.claim(replace(sealed, key_version=browser.key_version), browser.live)
        _take_refusals(state.participant, guest.participant)
        closing = closure.prepare(guest.participant)
        state.also += [*map(participants.save, linked), *closing.writes]
        return closing

    closing = store.change_within_limit(ref, transition)
    if closing:
        closure.carry_out(closing)
        notify.preferences_changed(ref)

    lifecycle = store.load(ref).lifecycle
    browser = lifecycle.browsers.get(sealed.browser_id)
    # The token of a guest who is gone can only repeat a claim, whose answer may have been lost.
    if browser is None or browser.claimed_at is None:
        raise Refusal(Code.INVALID_TOKEN)
    return Rotated(
        records=views.show_records([browser], lifecycle.policy),
        device_token=device_tokens.issue(ref, browser),
    )


def _take_refusals(person: Participant, guest: Participant) -> None:
    if guest.preferences:
        person.preferences = with_refusals_of(guest.preferences, person.preferences)
