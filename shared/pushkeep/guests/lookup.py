"""Finding the guest who holds a subscription, and making one."""

from pushkeep.fields import GUEST_ID_PREFIX
from pushkeep.keys.api import digest
from pushkeep.participants import guest_lookups
from pushkeep.participants.models import Guest
from pushkeep.subscriptions import routes, store
from pushkeep.subscriptions.models import Browser
from pushkeep.subscriptions.routes import Subscription
from pushkeep.subscriptions.store import State


def holder_of(subscription: Subscription) -> State | None:
    """The guest who has a live record on it."""
    ref = guest_lookups.ref_at(routes.lookup_hash(subscription))
    state = store.load(ref) if ref else None
    return state if state and live_browser(state, subscription) else None


def live_browser(state: State, subscription: Subscription) -> Browser | None:
    """The guest's browser, if this is its subscription."""
    person = state.participant
    if person.guest is None or person.guest.lookup != routes.lookup_hash(subscription):
        return None
    browser = state.lifecycle.browsers.get(routes.browser_id(person.ref, subscription.endpoint))
    return browser if browser and browser.live else None


def id_for(subscription: Subscription, nonce: str | None = None) -> str:
    """The same on a repeat, which thus meets what its guest has since ended, or their closure."""
    return GUEST_ID_PREFIX + digest("guest id", routes.lookup_hash(subscription), nonce)


def start(state: State, guest_id: str) -> None:
    """For a transition that goes on to subscribe. Storing that sets the guest's end."""
    state.participant.user_id = guest_id
    state.participant.guest = Guest(until=state.lifecycle.now)
