"""Becoming a guest, being recognised, and the bounds on the open routes."""

import pytest
from tests.broadcasts.crowd import broadcast, progress
from tests.guests.visitors import lookups, try_opt_in, try_recognise
from tests.subscriptions.steps import lose_route, reconcile, rotate, try_rotate
from tests.support.callers import ok, refusal
from tests.support.harness import at_once

from pushkeep.subscriptions import write_limit

pytestmark = pytest.mark.slow

ENDED = (409, "subscription_ended")
UNKNOWN = (404, "not_found")


def test_a_visitor_opts_in_and_is_recognised_without_a_write(stack, ada):
    key = ok(stack.anonymous.get("/guests/vapid-public-key"))
    assert key == ok(ada.get("/webpush/vapid-public-key"))
    device = stack.device(vapid_key=key["public_key"])
    answer = ok(try_opt_in(stack, device, community_id="north"))
    assert answer.keys() == {
        *("status", "record", "device_token", "guest_id", "access_token", "expires_in")
    }
    assert answer["record"]["communityId"] == "north"

    stored = stack.dump()
    again = ok(try_recognise(stack, device))
    assert (again["guest_id"], again["expires_in"]) == (answer["guest_id"], 3600)
    assert ok(stack.caller(again["access_token"]).get("/webpush/subscriptions")) == [
        answer["record"]
    ]
    assert stack.dump() == stored


def test_guests_are_off_unless_turned_on(stack, guest, ada, sender):
    waiting = sender.send(guest)
    stack.set(ALLOW_GUESTS="")
    for response in (
        stack.anonymous.get("/guests/vapid-public-key"),
        try_opt_in(stack),
        try_recognise(stack, guest.device),
        ada.post("/guests/claim", guest.claim),
        sender.post("/admin/notifications", {"guest_id": guest.id, "title": "Hi", "body": ""}),
    ):
        assert refusal(response) == (404, "guests_off")
    assert refusal(guest.get("/notifications")) == (401, "unauthorized")
    sent = broadcast(stack)
    stack.drain()
    assert progress(stack, sent) == ("done", {"skipped": 1})
    assert (sender.report(waiting)["status"], guest.device.attempts) == ("suppressed", [])
    ok(stack.anonymous.post("/webpush/logout", {"device_token": guest.device.device_token}))
    assert lookups(stack) == []


def test_the_endpoint_alone_finds_nobody(stack, guest):
    guest.device.renew_keys()
    assert refusal(try_recognise(stack, guest.device)) == UNKNOWN


def test_a_persons_subscription_finds_nobody(stack, ada):
    assert refusal(try_recognise(stack, ada.subscribe())) == UNKNOWN


@pytest.mark.parametrize("request_id", [None, "double click"])
def test_opting_in_twice_at_once_makes_one_guest(stack, request_id):
    device = stack.device()
    answers = at_once(*[lambda: ok(try_opt_in(stack, device, request_id=request_id))] * 2)
    assert answers[0]["guest_id"] == answers[1]["guest_id"]
    assert [item["count"] for item in stack.items() if item["pk"] == "quota#guests"] == [1]
    broadcast(stack)
    stack.drain()
    assert len(device.pushes) == 1


@pytest.mark.parametrize("ending", ["unsubscribe", "rotate", "erase", "claim"])
def test_a_replayed_opt_in_revives_nothing_and_opens_nothing(stack, ada, ending):
    guest = stack.guest(request_id="first")
    assert stack.guest(guest.device, request_id="second").id == guest.id
    assert stack.guest(guest.device, request_id="first").id == guest.id
    {
        "unsubscribe": lambda: guest.unsubscribe(guest.device),
        "rotate": lambda: rotate(stack, guest.device),
        "erase": lambda: ok(guest.delete("/account")),
        "claim": lambda: ok(ada.post("/guests/claim", guest.claim)),
    }[ending]()
    stored = stack.dump()
    for request_id in ("first", "second"):
        assert refusal(try_opt_in(stack, guest.device, request_id=request_id)) == ENDED
    assert refusal(try_recognise(stack, guest.device)) == UNKNOWN
    assert stack.dump() == stored
    assert stack.guest(guest.device, request_id="a new click").id != guest.id


def test_the_lookup_follows_each_kind_of_rotation(stack, guest):
    by_worker = rotate(stack, guest.device)
    by_page = stack.device()
    reconcile(guest, by_page, record_id=by_worker.record["recordId"])
    by_page.renew_keys()
    reconcile(guest, by_page)
    assert ok(try_recognise(stack, by_page))["guest_id"] == guest.id
    assert refusal(try_recognise(stack, by_worker)) == UNKNOWN
    assert len(lookups(stack)) == 1


def test_a_stale_guest_is_recognised_so_that_the_page_can_renew(stack, guest, sender):
    lose_route(sender, guest, guest.device)
    guest.sign_in()
    assert reconcile(guest, guest.device)["next_action"] == "renew"


def test_a_guest_has_one_live_browser(stack, guest, sender):
    second = guest.subscribe()
    sender.deliver(guest)
    assert (len(guest.device.pushes), len(second.pushes)) == (0, 1)
    assert refusal(try_recognise(stack, guest.device)) == UNKNOWN


def test_two_guests_cannot_hold_one_subscription(stack, guest):
    other = stack.guest()
    body = {"subscription": other.device.subscription}
    assert refusal(try_rotate(stack, guest.device.device_token, other.device)) == ENDED
    assert refusal(guest.post("/webpush/subscribe", body)) == ENDED
    assert ok(try_recognise(stack, other.device))["guest_id"] == other.id
    assert ok(try_recognise(stack, guest.device))["guest_id"] == guest.id


def test_a_subscription_is_free_once_its_record_has_expired_even_before_the_sweep(stack, guest):
    stack.skip(days=91)
    assert refusal(try_recognise(stack, guest.device)) == UNKNOWN
    successor = stack.guest(guest.device)
    stack.advance(days=8)
    assert ok(try_recognise(stack, guest.device))["guest_id"] == successor.id != guest.id


def test_new_guests_are_bounded_for_each_day_and_known_ones_go_on(stack, guest):
    stack.set(NEW_GUESTS_PER_DAY=3)
    answers = at_once(*[lambda: try_opt_in(stack)] * 4)
    assert sorted(each.status_code for each in answers) == [200, 200, 429, 429]
    stored = stack.dump()
    refused = try_opt_in(stack)
    assert refusal(refused) == (429, "too_many_guests")
    assert 43_000 < int(refused.headers["Retry-After"]) <= 12 * 3600
    assert stack.dump() == stored
    assert stack.metric("GuestsRefused") == 3
    assert ok(try_opt_in(stack, guest.device, community_id="north"))["guest_id"] == guest.id
    stack.skip(hours=12)
    ok(try_opt_in(stack))


def test_a_junk_request_writes_nothing(stack):
    good = stack.device().subscription
    for body, status in (
        ({}, 422),
        ({"subscription": good | {"endpoint": "https://push.invalid/x"}}, 422),
        ({"subscription": good | {"keys": {"p256dh": "x", "auth": "y"}}}, 422),
        ({"subscription": good, "purpose": "unheard-of"}, 422),
        ({"subscription": good, "key_version": "v9"}, 422),
        ({"subscription": good | {"expirationTime": 1}}, 409),
        ({"subscription": good, "padding": "x" * 8192}, 413),
    ):
        assert stack.anonymous.post("/guests", body).status_code == status, body
    assert stack.items() == []


@pytest.mark.parametrize(
    ("answer", "metric"), [("key_mismatch", "KeyMismatches"), (503, "DeliveriesAbandoned")]
)
def test_a_made_up_subscription_rings_no_alarm(stack, guest, sender, answer, metric):
    sender.deliver(guest)
    for each in (guest, stack.guest()):
        each.device.always_answer(answer)
    broadcast(stack, ttl=2)
    stack.advance(minutes=1)
    assert stack.metric(metric) == 1


def test_a_guest_may_write_far_less_than_a_person(stack, guest):
    body = {"subscription": guest.device.subscription}
    for number in range(50):
        response = guest.post("/webpush/subscribe", body | {"community_id": f"{number:0128}"})
        if response.status_code != 200:
            break
    assert refusal(response) == (429, "too_many_changes")
    (used,) = [item["daily_writes"] for item in stack.items() if "daily_writes" in item]
    assert used["changes_kb"] < write_limit.MAX_GUEST_KB + 20
    guest.unsubscribe(guest.device)
