"""Which of a person's browsers a notification is for. No I/O."""

from collections import defaultdict

from pushkeep.catalog.models import Catalog
from pushkeep.channels.targets import Target
from pushkeep.notifications.models import Envelope
from pushkeep.subscriptions.lifecycle import Lifecycle


def browsers_for(message: Envelope, lifecycle: Lifecycle, catalog: Catalog) -> list[Target]:
    """One for each browser, however many of its records match."""
    # A retry follows a rotation, so a browser also answers to its former endpoints' records.
    record_ids: dict[str, set[str]] = defaultdict(set)
    for browser in lifecycle.browsers.values():
        record_ids[lifecycle.latest(browser).id].update(record.id for record in browser.records)

    targets = []
    for browser in lifecycle.browsers.values():
        matching = [record for record in browser.records if record.wants(message, catalog)]
        if matching:
            former_ids = frozenset(record_ids[browser.id])
            targets.append(Target(browser.push_service, browser, matching[0].id, former_ids))
    return targets
