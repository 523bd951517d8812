"""The journal: one entry per change of state, whatever fails."""

import pytest
from tests.subscriptions.steps import (
    actions,
    journal,
    log_out,
    lose_route,
    reconcile,
    rotate,
    try_rotate,
)
from tests.support.callers import ok, refusal


def test_every_change_of_state_is_an_entry_and_nothing_else_is(stack, ada, sender):
    first = ada.subscribe()
    sender.deliver(ada, kind="security")
    sender.deliver(ada, kind="security")
    token = first.pushes[0].json["data"]["click_tracking_token"]
    ok(stack.anonymous.post("/notifications/track-click", {"token": token}))
    reconcile(ada, first)
    first.answer("key_mismatch")
    sender.deliver(ada, kind="security")
    ok(try_rotate(stack, first.device_token, None))
    reconcile(ada, first)
    lose_route(sender, ada, first)
    log_out(ada, rotate(stack, first))

    shown = ("action", "subscriptionState", "deliveryState", "nextAction")
    assert [tuple(entry[name] for name in shown) for entry in reversed(journal(ada))] == [
        ("subscribed", "active", "unknown", "send"),
        ("delivery_accepted", "active", "accepted", "send"),
        ("delivery_rejected", "active", "rejected", "send"),
        ("rotation_started", "rotating", "rejected", "reconcile"),
        ("reconciled", "active", "rejected", "send"),
        ("route_gone", "active", "stale", "renew"),
        ("rotated_in", "active", "unknown", "send"),
        ("rotated", "unsubscribed", "stale", "none"),
        ("logout", "unsubscribed", "unknown", "unsubscribe-locally"),
    ]


def test_an_opt_in_is_entered_only_for_the_record_that_it_was_about(stack, ada):
    device = ada.subscribe()
    ok(try_rotate(stack, device.device_token, None))
    ada.subscribe(device, community_id="north")

    latest = {each["communityId"]: each["action"] for each in journal(ada, limit=2)}
    assert latest == {"north": "subscribed", None: "reconciled"}


def test_an_entry_is_the_record_as_it_stood_and_is_its_owners_alone(ada, bob):
    device = ada.subscribe(origin="https://shop.example", scope="/app/")
    stood = {**device.record, "action": "subscribed", "at": device.record["createdAt"]}
    assert (journal(ada), journal(bob)) == ([stood], [])


def test_an_expiry_is_entered_once_with_the_time_it_fell_due(stack, ada):
    device = ada.subscribe()
    stack.skip(days=92)
    stack.sweep()
    records = stack.receive("ChoreQueue")
    assert stack.handle(records) == stack.handle(records) == []
    reconcile(ada, device)

    assert [(entry["action"], entry["at"]) for entry in journal(ada)] == [
        ("retention_ended", device.record["retentionUntil"])
    ]


@pytest.mark.parametrize("after", [False, True], ids=["before the write", "after the write"])
@pytest.mark.parametrize("failure", ["fail", "kill"])
def test_a_failure_and_a_repeat_neither_lose_nor_double_an_entry(stack, ada, failure, after):
    old = stack.device()
    new = stack.device()

    def twice(path, body):
        fault = getattr(stack.calls, failure)("TransactWriteItems", after=after)
        assert ada.post(path, body).status_code >= 500
        assert fault.fired
        return ok(ada.post(path, body))

    token = twice("/webpush/subscribe", {"subscription": old.subscription})["device_token"]
    twice("/webpush/rotate", {"device_token": token, "subscription": new.subscription})
    twice("/webpush/unsubscribe", {"endpoint": new.endpoint})
    assert actions(ada) == ["subscribed", "rotated_in", "rotated", "unsubscribed"]


def test_the_journal_is_paged_like_the_inbox_also_within_one_change(stack, ada, bob):
    device = stack.device()
    for community in "abc":
        ada.subscribe(device, community_id=community)
    rotate(stack, device)
    whole = journal(ada)
    paged = []
    query = {"limit": 2}
    while True:
        response = ada.get("/webpush/journal", query_string=query)
        paged += ok(response)
        if "X-Next-Cursor" not in response.headers:
            break
        query["cursor"] = response.headers["X-Next-Cursor"]

    assert (len(whole), paged) == (9, whole)
    assert journal(ada, offset=3, limit=4) == whole[3:7]
    assert refusal(bob.get("/webpush/journal", query_string=query)) == (422, "invalid_request")


def test_the_journal_names_a_record_for_as_long_as_a_delivery_does_and_then_expires(
    stack, ada, sender
):
    device = ada.subscribe()
    stack.skip(days=10)
    notification = sender.deliver(ada)
    ada.unsubscribe(device)
    stack.advance(days=90, seconds=-1)

    assert ada.records() == []
    assert sender.report(notification)["deliveries"][0]["record_id"] == journal(ada)[0]["recordId"]
    stack.skip(3)
    assert journal(ada) == []
    stack.advance(days=3)
    assert device.record["recordId"] not in stack.dump()
