"""Who is listed for a broadcast or an export, and that no single item stops a listing."""

import json

import pytest
from tests.account.traces import assert_only_markers, import_under
from tests.identity.people import MINE, name
from tests.identity.reassigned_alias import (
    ALIAS,
    close_the_second_holder,
    expire_a_record_after_the_closure_lapses,
    store_a_damaged_member,
)
from tests.subscriptions.steps import stored_routes
from tests.support.callers import ok

from pushkeep.participants import store
from pushkeep.participants.preferences import Preferences
from pushkeep.subscriptions import store as subscriptions
from pushkeep.table import writes


def listed():
    shards = range(store.AUDIENCE_SHARDS)
    return {each.ref: each.user_id for shard in shards for each in store.audience(shard, "", 10)}


def passed_over(stack):
    return [line["pk"] for line in stack.logs if line["message"].startswith("Passed over")]


@pytest.mark.parametrize(
    ("fields", "is_listed"),
    [
        ({"user_id": "sam", "communities": []}, True),
        ({"user_id": "sam", "preferences": Preferences()}, True),
        ({"user_id": "sam"}, False),
        ({"communities": []}, False),
        ({"communities": [], **MINE}, False),
        ({"user_id": "sam", "preferences": Preferences(), "claimed_by": "me"}, False),
    ],
)
def test_the_audience_is_who_can_be_reached_under_a_name_of_their_own(fields, is_listed):
    assert name(**fields).is_in_audience is is_listed


def test_an_expiry_does_not_list_an_alias_whose_second_holder_closed(stack):
    first = expire_a_record_after_the_closure_lapses(stack)

    assert listed() == {store.ref_for(first.subject): first.subject}
    assert len(stored_routes(stack)) == 1


def test_a_second_holders_closure_neither_hides_nor_preserves_the_first_holders_records(stack):
    stack.set(CLOSURE_DAYS=60)
    first = close_the_second_holder(stack)
    stack.advance(days=31)

    items = ok(first.get("/account/export"))["items"]
    states = [each["data"]["subscriptionState"] for each in items if each["type"] == "record"]
    assert sorted(states) == ["active", "expired"]
    assert len(stored_routes(stack)) == 1

    ok(first.delete("/account"))
    assert_only_markers(stack, count=3)


@pytest.mark.parametrize("moment", ["before", "after"])
def test_an_expiry_during_erasure_leaves_nothing_under_a_reassigned_alias(stack, moment):
    import_under(stack, ALIAS, purpose="order-status")
    first = stack.participant(alias=ALIAS)
    first.prefer()
    stack.participant(alias=ALIAS).prefer()
    stack.skip(days=31)
    ref = store.ref_for(ALIAS)
    loaded = subscriptions.load(ref)

    race = getattr(stack.calls, moment)(
        "BatchWriteItem", run=lambda: subscriptions.change(ref, lambda state: None, loaded)
    )
    ok(first.delete("/account"))

    assert race.fired
    assert {item["sk"] for item in stack.items()} == {"state"}


@pytest.mark.parametrize(
    "damage", [{}, {"user_id": 7}, {"user_id": ""}, {"user_id": "sam", "communities": "north"}]
)
def test_a_damaged_member_is_listed_without_a_user_id_and_logged(stack, ada, damage):
    ada.prefer()
    ref = store_a_damaged_member(stack, ALIAS, **damage)

    assert listed() == {store.ref_for(ada.subject): ada.subject, ref: None}
    assert passed_over(stack) == [f"p#{ref}"]
    assert f'"{ALIAS}"' not in json.dumps(stack.logs)


def test_the_next_write_takes_a_member_without_a_user_id_off_the_list(stack):
    ref = store_a_damaged_member(stack)
    writes.apply(store.save(store.get(ref)))
    assert listed() == {}


def test_reading_many_leaves_out_and_logs_an_item_that_does_not_validate(stack, ada):
    ada.prefer(lang="it")
    hers = store.ref_for(ada.subject)
    unknown = store.ref_for("nobody")
    damaged = store_a_damaged_member(stack, user_id="damaged", preferences={"max_per_day": "many"})

    found = store.get_readable(damaged, hers, unknown, hers)

    assert found == {hers: store.get(hers), unknown: store.get(unknown)}
    assert passed_over(stack) == [f"p#{damaged}"]
