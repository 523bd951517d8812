"""What a visitor does without a login: opting in, and being recognised."""

import secrets

from pushkeep import clock
from pushkeep.errors import Code, Refusal
from pushkeep.guests import lookup, quota
from pushkeep.guests.messages import GuestAccess, GuestSubscribed
from pushkeep.participants import guest_lookups, guest_tokens
from pushkeep.participants.store import guest_ref
from pushkeep.subscriptions import operations as subscriptions
from pushkeep.subscriptions.messages import Subscribe
from pushkeep.subscriptions.routes import Subscription
from pushkeep.subscriptions.store import State


def opt_in(request: Subscribe) -> GuestSubscribed:
    expires_at = request.subscription.expires_at
    if expires_at and expires_at <= clock.now():
        raise Refusal(Code.SUBSCRIPTION_ENDED)
    try:
        return _opt_in(request)
    except guest_lookups.Taken:
        # A concurrent request has made the guest, whom this one now finds.
        return _opt_in(request)


def recognise(subscription: Subscription) -> GuestAccess:
    guest_id = _holders_id(subscription)
    if guest_id is None:
        raise Refusal(Code.NOT_FOUND, "No guest holds this subscription.")
    return _access(guest_id)


def _opt_in(request: Subscribe) -> GuestSubscribed:
    subscription = request.subscription
    nonce = request.request_id or secrets.token_hex(12)
    guest_id = _holders_id(subscription) or lookup.id_for(subscription, nonce)

    def admit(state: State) -> None:
        if state.participant.closure:
            raise Refusal(Code.SUBSCRIPTION_ENDED)
        if state.participant.guest is None:
            state.also.append(quota.take_one())
            lookup.start(state, guest_id)
        elif lookup.live_browser(state, subscription) is None:
            raise Refusal(Code.SUBSCRIPTION_ENDED)

    subscribed = subscriptions.record_consent(guest_ref(guest_id), request, admit)
    if subscribed.device_token is None:
        # A replay of an opt-in that has ended since. Its subscription opens nothing any more.
        raise Refusal(Code.SUBSCRIPTION_ENDED)
    return GuestSubscribed(**dict(subscribed), **dict(_access(guest_id)))


def _holders_id(subscription: Subscription) -> str | None:
    holder = lookup.holder_of(subscription)
    return holder.participant.user_id if holder else None


def _access(guest_id: str) -> GuestAccess:
    return GuestAccess(
        guest_id=guest_id,
        access_token=guest_tokens.issue(guest_id),
        expires_in=int(guest_tokens.LIFETIME.total_seconds()),
    )
