"""A guest signs in."""

import pytest
from tests.broadcasts.crowd import broadcast
from tests.guests.visitors import lookups
from tests.subscriptions.steps import actions, add_vapid_key, lose_route, reconcile, rotate
from tests.support.callers import ok, refusal

from pushkeep.participants.preferences import Preferences
from pushkeep.preferences.kinds import with_refusals_of

slow = pytest.mark.slow

UNTIL_ONE = {"start": "11:00", "end": "13:00"}


def claim(person, guest):
    return ok(person.post("/guests/claim", guest.claim))


@slow
def test_the_records_move_to_the_person_and_the_guest_is_erased(stack, guest, ada, sender):
    guest.subscribe(guest.device, purpose="order-status", community_id="north")
    sender.deliver(guest, key="kept for a day", title="For the guest")
    tab = guest.open_tab()
    add_vapid_key(stack)

    answer = claim(ada, guest)
    assert answer["records"] == ada.records()
    assert {(r["purpose"], r["communityId"], r["keyVersion"]) for r in answer["records"]} == {
        ("general", None, "v1"),
        ("order-status", "north", "v1"),
    }
    assert actions(ada) == ["claimed", "claimed"]
    assert (ada.inbox(), lookups(stack), tab.is_open) == ([], [], False)
    assert guest.id not in stack.dump()
    assert "For the guest" not in stack.dump()

    broadcast(stack)
    sender.deliver("ada")
    assert len(guest.device.pushes) == 3
    guest.device.device_token = answer["device_token"]
    rotate(stack, guest.device)


@slow
def test_a_repeat_answers_the_same_and_nobody_else_gets_anything(stack, guest, ada, bob):
    first = claim(ada, guest)
    stored = stack.dump()
    assert claim(ada, guest)["records"] == first["records"]
    assert refusal(bob.post("/guests/claim", guest.claim)) == (400, "invalid_token")
    assert stack.dump() == stored
    ada.unsubscribe(guest.device)
    assert claim(ada, guest)["device_token"] is None


@slow
def test_a_claim_needs_both_the_token_and_its_subscription(stack, guest, ada):
    other = stack.guest()
    stored = stack.dump()
    for change, expected in (
        ({"subscription": other.device.subscription}, (404, "not_found")),
        ({"guest_token": guest.device.device_token}, (400, "invalid_token")),
    ):
        assert refusal(ada.post("/guests/claim", guest.claim | change)) == expected
    stack.skip(hours=1)
    ada.sign_in()
    assert refusal(ada.post("/guests/claim", guest.claim)) == (400, "invalid_token")
    assert stack.dump() == stored


@slow
def test_a_refused_claim_leaves_the_guest_as_they_were(stack, guest, ada, sender):
    ok(ada.delete("/account"))
    assert refusal(ada.post("/guests/claim", guest.claim)) == (410, "account_closed")
    assert sender.deliver(guest)["status"] == "sent"


@slow
def test_only_refusals_carry_over(stack, guest, ada):
    ada.prefer(max_per_day=7, kinds={"orders": {"enabled": False}})
    quiet = {"start": "22:00", "end": "07:00"}
    kinds = {"news": {"enabled": False}, "comments": {"push": False}, "orders": {"push": True}}
    guest.prefer(max_per_day=1, lang="it", quiet_hours=quiet, kinds=kinds)
    before = ok(ada.get("/preferences/me"))
    claim(ada, guest)
    assert ok(ada.get("/preferences/me")) == before | {
        "enabled_notification_kinds": [
            kind for kind in before["enabled_notification_kinds"] if kind != "news"
        ],
        "kinds": {"comments": {"push": False}},
    }


def test_refusals_are_added_and_nothing_is_turned_on():
    own = Preferences(refused_kinds=["a"], kinds={"b": {"push": True, "email": True}})
    guests = Preferences(refused_kinds=["c", "a"], kinds={"b": {"push": False, "email": False}})
    assert with_refusals_of(guests, own) == Preferences(
        refused_kinds=["a", "c"], kinds={"b": {"push": False, "email": True}}
    )
    assert with_refusals_of(Preferences(lang="it", kinds={"b": {"push": True}}), None) is None


@slow
def test_a_browser_that_the_person_has_too_gets_one_push_afterwards(stack, guest, ada):
    ada.subscribe(guest.device)
    assert len(claim(ada, guest)["records"]) == 1
    broadcast(stack)
    stack.drain()
    assert len(guest.device.pushes) == 1


@slow
@pytest.mark.parametrize("persons_choice_is_newer", [True, False])
def test_the_newer_choice_about_the_browser_stands(stack, ada, persons_choice_is_newer):
    device = ada.subscribe()
    if persons_choice_is_newer:
        guest = stack.guest(device)
        ada.unsubscribe(device)
    else:
        ada.unsubscribe(device)
        guest = stack.guest(device)
    claim(ada, guest)
    expected = "unsubscribe-locally" if persons_choice_is_newer else "send"
    assert reconcile(ada, device)["next_action"] == expected


@slow
def test_a_revived_opt_in_counts_from_its_revival(stack, guest, ada):
    ada.subscribe(guest.device)
    guest.unsubscribe(guest.device)
    ada.unsubscribe(guest.device)
    guest.subscribe(guest.device)
    assert claim(ada, guest)["device_token"]


@slow
def test_a_stale_subscription_stays_stale(stack, guest, ada, sender):
    lose_route(sender, guest, guest.device)
    claim(ada, guest)
    assert reconcile(ada, guest.device)["next_action"] == "renew"


@slow
@pytest.mark.parametrize("when", ["before the claim", "during it"])
def test_a_broadcast_under_way_reaches_the_browser_once(stack, guest, ada, when):
    laptop = ada.subscribe()
    ada.prefer(quiet_hours=UNTIL_ONE)

    def reach_the_guest():
        broadcast(stack)
        stack.drain()

    if when == "during it":
        stack.calls.before("TransactWriteItems", function="ClaimGuest", run=reach_the_guest)
    else:
        reach_the_guest()
    guest.device.device_token = claim(ada, guest)["device_token"]
    assert (len(guest.device.pushes), len(laptop.pushes)) == (1, 0)
    rotated = rotate(stack, guest.device)
    stack.advance(hours=2)
    assert [len(each.pushes) for each in (guest.device, rotated, laptop)] == [1, 0, 1]


@slow
def test_the_log_says_why_and_the_claim_is_forgotten_in_time(stack, guest, ada):
    ada.prefer(quiet_hours=UNTIL_ONE)
    ada.subscribe(guest.device)
    sent = broadcast(stack)
    stack.drain()
    claim(ada, guest)
    (record,) = [
        e["data"] for e in ok(ada.get("/account/export"))["items"] if e["type"] == "record"
    ]
    assert record["guestBroadcasts"] == [sent["id"]]
    (waiting,) = ada.inbox()
    stack.advance(hours=2)
    assert [e["reason"] for e in stack.admin().report(waiting)["deliveries"]] == ["already_pushed"]
    stack.advance(days=30)
    assert "claimed_at" not in stack.dump()


@slow
@pytest.mark.parametrize("audience", ["a list", "everyone"])
def test_a_broadcast_that_the_guest_did_not_get_still_comes(stack, guest, ada, audience):
    ada.subscribe()
    for each in (ada, guest):
        each.prefer(quiet_hours=UNTIL_ONE)
    broadcast(stack, [ada] if audience == "a list" else None)
    stack.drain()
    claim(ada, guest)
    stack.advance(hours=2)
    assert len(guest.device.pushes) == 1


@slow
def test_what_was_waiting_for_the_guest_does_not_follow_them(stack, guest, ada, sender):
    sender.send(guest)
    claim(ada, guest)
    stack.drain()
    assert (guest.device.pushes, ada.inbox()) == ([], [])
