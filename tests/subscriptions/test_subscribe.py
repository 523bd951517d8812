"""Subscribing, unsubscribing and logging out."""

import base64
import re

import pytest
from tests.subscriptions.steps import (
    ACTIVE,
    actions,
    days_left,
    log_out,
    lose_route,
    record_of,
    rotate,
    standing,
    stored_routes,
)
from tests.support.callers import ok, refusal
from tests.support.harness import at_once


def subscribe(person, subscription, **fields):
    return person.post("/webpush/subscribe", {"subscription": subscription, **fields})


def test_a_record_has_the_three_states_and_what_was_agreed_to(stack, ada):
    device = ada.subscribe(
        purpose="order-status", origin="https://shop.example", scope="/app/", community_id="north"
    )

    record = dict(device.record)
    assert ada.records() == [record]
    assert re.fullmatch(r"psr_[0-9a-f]{20}", record.pop("recordId"))
    assert re.fullmatch(r"[0-9a-f]{24}", record.pop("browserId"))
    dates = [record.pop(name) for name in ("createdAt", "lastReconciledAt", "retentionUntil")]
    assert [days_left(stack, date) for date in dates] == [0, 0, 30]
    assert record == {
        "purpose": "order-status",
        "origin": "https://shop.example",
        "serviceWorkerScope": "/app/",
        "communityId": "north",
        "pushService": "other",
        "permission": "granted",
        "subscriptionState": "active",
        "deliveryState": "unknown",
        "keyVersion": "v1",
        "nextAction": "send",
        "reason": None,
        "rotatedFrom": None,
    }


def test_a_subscription_is_the_callers_whatever_the_body_says(ada, bob):
    ada.subscribe(user_id=bob.subject)
    assert (len(ada.records()), bob.records()) == (1, [])


def test_subscribing_again_refreshes_the_keys_of_the_same_record(ada, sender):
    device = ada.subscribe()
    first = device.record["recordId"]
    device.renew_keys()
    ada.subscribe(device)

    sender.deliver(ada, title="Decrypts")
    assert [record["recordId"] for record in ada.records()] == [first]
    assert [push.json["title"] for push in device.pushes] == ["Decrypts"]


def test_one_record_answers_to_subject_and_alias_and_one_unsubscribe_stops_both(ada, sender):
    device = ada.subscribe()
    assert [sender.deliver(name)["status"] for name in (ada.subject, "ada")] == ["sent", "sent"]
    ada.unsubscribe(device)
    assert [sender.deliver(name)["status"] for name in (ada.subject, "ada")] == ["failed"] * 2
    assert (len(device.attempts), len(ada.records())) == (2, 1)


def test_keys_are_taken_in_either_base64_alphabet_with_padding(stack, ada, sender):
    device = stack.device()
    keys = {
        name: base64.b64encode(base64.urlsafe_b64decode(text + "==")).decode()
        for name, text in device.subscription["keys"].items()
    }
    ok(subscribe(ada, {"endpoint": device.endpoint, "keys": keys}))
    sender.deliver(ada)
    assert device.pushes[0].json["title"] == "Hello"


OFF_THE_CURVE = base64.urlsafe_b64encode(b"\4" + b"\1" * 64).decode()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("p256dh", OFF_THE_CURVE),
        ("p256dh", ""),
        ("p256dh", "né base64"),
        ("auth", "AAAA"),
        ("auth", 16),
        ("endpoint", "https://fcm.googleapis.com/" + "x" * 2022),
        ("expirationTime", "soon"),
        ("purpose", "no-such-purpose"),
        ("key_version", "v99"),
        ("origin", "https://shop.example/path"),
        ("scope", "app"),
        ("community_id", ""),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_field_is_named_and_nothing_is_stored(stack, ada, field, value):
    subscription = stack.device().subscription
    body = {"subscription": subscription}
    holder = next((each for each in (subscription["keys"], subscription) if field in each), body)
    holder[field] = value

    response = ada.post("/webpush/subscribe", body)
    assert refusal(response) == (422, "invalid_request")
    assert [fault["loc"][-1] for fault in response.json["detail"]] == [field]
    assert stack.items() == []


def test_an_endpoint_on_an_unlisted_host_is_refused(stack, ada):
    unlisted = stack.device().subscription | {"endpoint": "https://push.invalid/abc"}
    assert refusal(subscribe(ada, unlisted)) == (422, "endpoint_not_allowed")
    assert stack.items() == []


def test_unsubscribing_leaves_a_tombstone_that_an_explicit_subscribe_revives(stack, ada, sender):
    device = ada.subscribe()
    ada.unsubscribe(device)
    (tombstone,) = ada.records()
    assert standing(tombstone) == ("unsubscribed", "unsubscribed")
    assert stored_routes(stack) == set()

    ada.subscribe(device)
    assert (device.record["recordId"], standing(device.record)) == (tombstone["recordId"], ACTIVE)
    assert sender.deliver(ada)["status"] == "sent"


def test_unsubscribe_says_nothing_of_what_exists(ada, bob):
    his = bob.subscribe()
    for body in (
        {"endpoint": his.endpoint},
        {"record_id": his.record["recordId"]},
        {"endpoint": "never seen"},
    ):
        assert ok(ada.post("/webpush/unsubscribe", body)) == {"status": "ok"}
    assert standing(record_of(bob, his)) == ACTIVE
    assert refusal(ada.post("/webpush/unsubscribe", {})) == (422, "invalid_request")


def test_unsubscribe_ends_a_communitys_purposes_together_and_a_record_id_only_one(ada):
    device = ada.subscribe(community_id="north")
    ada.subscribe(device, community_id="north", purpose="order-status")
    ada.subscribe(device, purpose="order-status")
    ada.subscribe(device)

    ada.unsubscribe(device, community_id="north")
    ok(ada.post("/webpush/unsubscribe", {"record_id": device.record["recordId"]}))
    live = [each for each in ada.records() if standing(each) == ACTIVE]
    assert [(each["communityId"], each["purpose"]) for each in live] == [(None, "order-status")]


def test_two_accounts_on_one_browser_share_no_identifier(ada, bob):
    device = ada.subscribe()
    bob.subscribe(device)
    log_out(ada, device)

    (hers,) = ada.records()
    (his,) = bob.records()
    assert hers["browserId"] != his["browserId"]
    assert standing(his) == ACTIVE


def test_subscribes_that_race_all_count_once(stack, ada):
    device = stack.device()
    at_once(*[lambda c=c: ada.subscribe(device, community_id=c) for c in ("a", "b", "a", "b")])
    assert sorted(record["communityId"] for record in ada.records()) == ["a", "b"]
    assert actions(ada) == ["subscribed", "subscribed"]


class TestReplays:
    @pytest.mark.parametrize("end", [lambda ada, device: ada.unsubscribe(device), log_out])
    def test_a_replay_does_not_undo_a_later_ending(self, stack, ada, end):
        device = ada.subscribe(request_id="first")
        end(ada, device)
        stack.advance(days=29)

        ada.subscribe(device, request_id="first")
        assert (device.record["subscriptionState"], device.device_token) == ("unsubscribed", None)
        assert stored_routes(stack) == set()
        assert standing(ada.subscribe(device, request_id="second").record) == ACTIVE

    def test_a_replay_neither_undoes_a_rotation_nor_clears_stale(self, stack, ada, sender):
        moved = ada.subscribe(request_id="a")
        dead = ada.subscribe(request_id="b")
        rotate(stack, moved)
        lose_route(sender, ada, dead)

        assert ada.subscribe(moved, request_id="a").record["reason"] == "rotated"
        assert ada.subscribe(dead, request_id="b").record["deliveryState"] == "stale"

    def test_a_replay_of_a_forgotten_record_is_refused(self, stack, ada):
        device = stack.device()
        hour_on = stack.now.timestamp() * 1000 + 3_600_000
        brief = device.subscription | {"expirationTime": hour_on}
        ok(subscribe(ada, brief, request_id="once"))
        stack.advance(days=8)
        assert refusal(subscribe(ada, brief, request_id="once")) == (409, "subscription_ended")

    @pytest.mark.parametrize("operation", ["Query", "GetItem", "TransactWriteItems"])
    def test_a_replay_that_overtakes_its_original_gets_the_same_record(self, stack, ada, operation):
        device = stack.device()
        overtaken = stack.calls.before(
            operation, function="Subscribe", run=lambda: ada.subscribe(device, request_id="r")
        )
        ada.subscribe(device, request_id="r")
        assert overtaken.fired
        assert ada.records() == [device.record]

    def test_the_same_id_on_another_subscription_is_another_request(self, ada):
        ada.subscribe(request_id="1")
        assert standing(ada.subscribe(request_id="1").record) == ACTIVE
        assert len(ada.records()) == 2


class TestLogout:
    @pytest.mark.parametrize("signed_in", [True, False])
    def test_logout_ends_this_browsers_records_and_nothing_else(
        self, stack, ada, sender, signed_in
    ):
        here = ada.subscribe()
        elsewhere = ada.subscribe()
        ada.subscribe(here, community_id="north")
        ada.prefer(lang="it")
        sender.deliver(ada)

        for _ in range(2):
            if signed_in:
                log_out(ada, here)
            else:
                ok(stack.anonymous.post("/webpush/logout", {"device_token": here.device_token}))

        sender.deliver(ada)
        assert (len(here.attempts), len(elsewhere.attempts)) == (1, 2)
        assert actions(ada).count("logout") == 2
        assert stored_routes(stack) == {elsewhere.record["browserId"]}
        assert (len(ada.inbox()), ok(ada.get("/preferences/me"))["lang"]) == (2, "it")

    def test_an_endpoint_alone_is_no_proof(self, stack, ada):
        device = ada.subscribe()
        response = stack.anonymous.post("/webpush/logout", {"endpoint": device.endpoint})
        assert refusal(response) == (401, "unauthorized")
        assert refusal(ada.post("/webpush/logout", {})) == (422, "invalid_request")
        assert standing(record_of(ada, device)) == ACTIVE

    def test_a_device_token_works_beside_a_login_that_has_run_out(self, stack, ada):
        device = ada.subscribe()
        lapsed = stack.caller(stack.token({"sub": ada.subject, "exp": 1}))
        ok(lapsed.post("/webpush/logout", {"device_token": device.device_token}))
        assert record_of(ada, device)["reason"] == "logout"

    def test_a_login_and_an_endpoint_work_beside_a_token_that_is_void(self, ada):
        device = ada.subscribe()
        old = device.device_token
        ada.unsubscribe(device)
        ada.subscribe(device)
        ok(ada.post("/webpush/logout", {"endpoint": device.endpoint, "device_token": old}))
        assert record_of(ada, device)["reason"] == "logout"

    def test_logout_follows_a_rotation_that_the_page_did_not_see(self, stack, ada):
        old = ada.subscribe()
        new = rotate(stack, old)
        ok(stack.anonymous.post("/webpush/logout", {"device_token": old.device_token}))
        assert record_of(ada, new)["reason"] == "logout"


@pytest.mark.slow
class TestLimits:
    def test_one_browser_more_than_20_ends_the_least_recently_seen(self, stack, ada):
        devices = [ada.subscribe() for _ in range(20)]
        ada.subscribe(devices[0])
        rotate(stack, devices[5])
        assert len(stored_routes(stack)) == 20

        ada.subscribe()
        evicted = [each for each in ada.records() if each["reason"] == "too_many_browsers"]
        assert [each["recordId"] for each in evicted] == [devices[1].record["recordId"]]
        assert len(stored_routes(stack)) == 20

    def test_only_the_40_latest_ended_browsers_are_kept(self, stack, ada):
        first = device = ada.subscribe()
        for _ in range(41):
            device = rotate(stack, device)
        ids = [record["recordId"] for record in ada.records()]
        assert len(ids) == 41
        assert first.record["recordId"] not in ids

    def test_a_51st_record_waits_until_another_has_ended(self, stack, ada):
        device = stack.device()
        for number in range(50):
            ada.subscribe(device, community_id=str(number))
        response = subscribe(ada, device.subscription, community_id="more")
        assert refusal(response) == (409, "too_many_records")

        ada.unsubscribe(device, community_id="7")
        ada.subscribe(device, community_id="more")
        rotate(stack, device)
        assert sum(standing(each) == ACTIVE for each in ada.records()) == 50
