"""A click shows that a push still reaches someone, also if they never come back to the site."""

from pushkeep.catalog.loading import get_catalog
from pushkeep.notifications.log import Outcome
from pushkeep.notifications.models import Notification
from pushkeep.subscriptions import store
from pushkeep.subscriptions.store import State


def renew_after_click(notification: Notification) -> None:
    """Counts from the first click, so that a repeat changes nothing, or finishes a failed one."""
    accepted = {each.record_id for each in notification.log if each.outcome is Outcome.ACCEPTED}
    clicked_at = notification.clicked_at
    if clicked_at is None or not any(accepted):
        return

    def transition(state: State) -> None:
        lifecycle = state.lifecycle
        for browser, _ in filter(None, map(lifecycle.find_record, accepted)):
            browser = lifecycle.latest(browser)
            # The log names one record for each browser, however many the push was for.
            records = [each for each in browser.live if each.wants(notification, get_catalog())]
            lifecycle.renew(browser, records, clicked_at)

    owner = store.load_owner(notification.id.ref)
    store.change(owner.participant.ref, transition, owner)
