"""VAPID key versions. The push service fails any test whose push is signed with the wrong key."""

import pytest
from tests.subscriptions.steps import (
    add_vapid_key,
    reconcile,
    record_of,
    retire_vapid_key,
    rotate,
    try_rotate,
)
from tests.support.callers import ok, refusal


def test_each_record_is_signed_with_the_key_it_subscribed_under(stack, ada, sender):
    early = ada.subscribe()
    add_vapid_key(stack)
    served = ok(ada.get("/webpush/vapid-public-key"))
    late = ada.subscribe(stack.device(vapid_key=served["public_key"]))
    sender.deliver(ada)

    assert served["key_version"] == "v2"
    assert (early.record["keyVersion"], late.record["keyVersion"]) == ("v1", "v2")
    assert early.vapid_key != late.vapid_key
    for device in (early, late):
        assert device.pushes[0].headers["authorization"].endswith(f"k={device.vapid_key}")


def test_reconcile_moves_a_browser_over_with_no_push_lost(stack, ada, sender):
    old = ada.subscribe()
    add_vapid_key(stack)
    assert reconcile(ada, old)["next_action"] == "renew"
    sender.deliver(ada)
    new = rotate(stack, old, key_version="v2")
    retire_vapid_key(stack, "v1")
    sender.deliver(ada)

    assert (len(old.pushes), len(new.pushes)) == (1, 1)
    assert reconcile(ada, new)["next_action"] == "send"


def test_without_a_version_a_known_endpoint_keeps_its_own(stack, ada):
    device = ada.subscribe()
    add_vapid_key(stack)
    ada.subscribe(device, community_id="north")
    rotate(stack, device, device)
    assert {each["keyVersion"] for each in ada.records()} == {"v1"}
    assert rotate(stack, device).record["keyVersion"] == "v2"


def test_a_worker_that_resubscribes_with_the_old_key_says_so(stack, ada, sender):
    old = ada.subscribe()
    new = stack.device()
    add_vapid_key(stack)
    assert rotate(stack, old, new, key_version="v1").record["nextAction"] == "renew"
    assert sender.deliver(ada)["status"] == "sent"


def test_changing_and_retiring_the_key_breaks_no_click_or_device_token(stack, ada, sender):
    device = ada.subscribe()
    sender.deliver(ada)
    add_vapid_key(stack)
    retire_vapid_key(stack, "v1")

    token = device.pushes[0].json["data"]["click_tracking_token"]
    ok(stack.anonymous.post("/notifications/track-click", {"token": token}))
    assert ada.inbox()[0]["click_action"] == "default"
    assert rotate(stack, device).record["keyVersion"] == "v2"


def test_a_record_on_a_retired_key_is_kept_and_told_to_renew(stack, ada, sender):
    device = ada.subscribe()
    add_vapid_key(stack)
    retire_vapid_key(stack, "v1")

    assert sender.deliver(ada)["deliveries"][0]["reason"] == "key_retired"
    assert device.attempts == []
    assert reconcile(ada, device, key_version="v1")["next_action"] == "renew"
    assert rotate(stack, device, device, key_version="v1").record["nextAction"] == "renew"


@pytest.mark.parametrize("same_endpoint", [True, False])
def test_an_unknown_version_cannot_spoil_a_working_record(stack, ada, same_endpoint):
    device = ada.subscribe()
    reported = device if same_endpoint else stack.device()
    response = try_rotate(stack, device.device_token, reported, key_version="v99")
    assert refusal(response) == (422, "invalid_request")
    assert record_of(ada, device) == device.record
