"""What a visitor does without a login: opting in, and being recognised."""

from pushkeep import clock
from pushkeep.errors import Code, Refusal
from pushkeep.guests import holders, quota, replays
from pushkeep.guests.messages import GuestAccess, GuestSubscribed
from pushkeep.participants import guest_tokens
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
    except Refusal as refusal:
        if refusal.code is not Code.SUBSCRIPTION_ENDED:
            raise
        # A concurrent request may have made the guest, whom this one now finds.
        return _opt_in(request)


def recognise(subscription: Subscription) -> GuestAccess:
    guest_id = _holders_id(subscription)
    if guest_id is None:
        raise Refusal(Code.NOT_FOUND, "No guest holds this subscription.")
    return _access(guest_id)


def _opt_in(request: Subscribe) -> GuestSubscribed:
    subscription = request.subscription
    guest_id = _holders_id(subscription) or holders.new_id()

    def admit(state: State) -> None:
        if state.participant.closure:
            raise Refusal(Code.SUBSCRIPTION_ENDED)
        state.also += replays.use_once(request)
        if state.participant.guest is None:
            state.also.append(quota.take_one())
            holders.start(state, guest_id)
        elif holders.live_browser(state, subscription) is None:
            raise Refusal(Code.SUBSCRIPTION_ENDED)

    subscribed = subscriptions.record_consent(guest_ref(guest_id), request, admit)
    if subscribed.device_token is None:
        # A replay of the opt-in to one topic, which has ended while another goes on.
        raise Refusal(Code.SUBSCRIPTION_ENDED)
    return GuestSubscribed(**dict(subscribed), **dict(_access(guest_id)))


def _holders_id(subscription: Subscription) -> str | None:
    holder = holders.holder_of(subscription)
    return holder.participant.user_id if holder else None


def _access(guest_id: str) -> GuestAccess:
    return GuestAccess(
        guest_id=guest_id,
        access_token=guest_tokens.issue(guest_id),
        expires_in=int(guest_tokens.LIFETIME.total_seconds()),
    )
