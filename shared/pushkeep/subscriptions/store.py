"""Reading a participant with all their browsers in one query, and writing back what changed."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

from pushkeep import clock
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code, Refusal
from pushkeep.jobs import due
from pushkeep.jobs.models import Job, Task
from pushkeep.keys.api import api_keys
from pushkeep.participants import store as participants
from pushkeep.participants.models import Participant
from pushkeep.settings import settings
from pushkeep.subscriptions import journal
from pushkeep.subscriptions.lifecycle import Lifecycle, TooManyRecords, TurnedOff
from pushkeep.subscriptions.models import Browser
from pushkeep.subscriptions.policy import Policy
from pushkeep.table import reads, writes
from pushkeep.table.items import Item, Key, partition, ttl

T = TypeVar("T")

# Sorts after the participant item, so a query reads the revision before what it guards.
PREFIX = f"{participants.SORT_KEY}#browser#"


@dataclass
class State:
    participant: Participant
    lifecycle: Lifecycle
    stored_browsers: dict[str, Item]
    also: list[writes.Write] = field(default_factory=list)  # joins the transaction


def load(ref: str) -> State:
    where = "#pk = :pk AND begins_with(#sk, :prefix)"
    items = reads.query(where, pk=partition(ref), prefix=participants.SORT_KEY)
    by_sort_key = {item["sk"]: item for item in items}
    participant = participants.from_item(ref, by_sort_key.pop(participants.SORT_KEY, None))
    # A closed account's browsers are hidden at once, before erasure deletes them.
    browser_items = [] if participant.items_are_erased else by_sort_key.values()
    stored = {item["id"]: item for item in browser_items}
    browsers = map(Browser.model_validate, stored.values())
    lifecycle = Lifecycle(browsers, clock.now(), policy(), lambda: secrets.token_hex(10))
    return State(participant, lifecycle, stored)


def change(ref: str, transition: Callable[[State], T], loaded: State | None = None) -> T:
    """Run a transition on fresh state until it commits, with its journal, in one transaction.

    State that the caller has already `loaded` serves the first try.
    """
    at_hand = [loaded] if loaded else []

    def read_and_write() -> T:
        state = at_hand.pop() if at_hand else load(ref)
        try:
            result = transition(state)
        except TooManyRecords:
            raise Refusal(Code.TOO_MANY_RECORDS) from None
        except TurnedOff:
            raise Refusal(Code.SUBSCRIPTION_ENDED) from None
        _commit(state)
        return result

    return writes.optimistically(read_and_write)


def expire(ref: str) -> None:
    """Loading applies the dates; this stores the result, which erases expired routes."""
    change(ref, lambda state: None)


def policy() -> Policy:
    config = settings()
    return Policy(
        current_key_version=api_keys().current_version,
        live=timedelta(days=config.live_record_days),
        live_by_purpose={
            name: timedelta(days=purpose.retention_days)
            for name, purpose in get_catalog().purposes.items()
            if purpose.retention_days
        },
        stale=timedelta(days=config.stale_record_days),
        expired=timedelta(days=config.expired_record_days),
        unsubscribed=timedelta(days=config.unsubscribed_record_days),
    )


def _commit(state: State) -> None:
    participant, lifecycle, stored = state.participant, state.lifecycle, state.stored_browsers
    ref = participant.ref
    lifecycle.settle()
    changes = [
        _put(ref, browser, lifecycle.policy, is_new=browser.id not in stored)
        for browser in lifecycle.browsers.values()
        if not _is_up_to_date(stored.get(browser.id), browser, lifecycle.now)
    ]
    changes += [writes.delete(_key(ref, id)) for id in stored if id not in lifecycle.browsers]
    if not changes and not state.also:
        return
    live = [record for browser in lifecycle.browsers.values() for record in browser.live]
    communities = {participants.community_hash(r.community_id) for r in live if r.community_id}
    participant.communities = sorted(communities) if live else None
    entries = journal.append(ref, lifecycle.journal)
    writes.apply(participants.save(participant), *changes, *entries, *state.also)


def _is_up_to_date(item: Item | None, browser: Browser, now: datetime) -> bool:
    # A deadline can pass with nothing to change, if the operator has lengthened a period.
    is_waiting = item is not None and item["not_before"] > clock.to_millis(now)
    return is_waiting and browser == Browser.model_validate(item)


def _put(ref: str, browser: Browser, policy: Policy, *, is_new: bool) -> writes.Write:
    attributes = {
        **dict(browser),
        **due.at(Job(task=Task.EXPIRE, id=ref), policy.next_deadline(browser)),
        "ttl": ttl(max(map(policy.forget_at, browser.records))),
    }
    # Erasure deletes browsers without changing the revision, so each needs its own condition.
    return writes.put(_key(ref, browser.id), attributes, None if is_new else writes.PRESENT)


def _key(ref: str, browser_id: str) -> Key:
    return Key(partition(ref), PREFIX + browser_id)
