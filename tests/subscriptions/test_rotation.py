"""Rotation, its races with the push service's answers, and the bounds of a device token."""

import pytest
from tests.subscriptions.steps import (
    ACTIVE,
    actions,
    days_left,
    log_out,
    lose_route,
    reconcile,
    record_of,
    rotate,
    standing,
    stored_routes,
    try_rotate,
)
from tests.support.callers import ok, refusal

ENDED = (409, "subscription_ended")
INVALID = (400, "invalid_token")


def test_a_rotation_makes_a_linked_record_with_the_same_consent(stack, ada):
    consent = {"purpose": "order-status", "origin": "https://shop.example", "scope": "/app/"}
    old = ada.subscribe(community_id="north", **consent)
    new = rotate(stack, old)

    kept = ("purpose", "origin", "serviceWorkerScope", "communityId")
    assert [new.record[name] for name in kept] == [old.record[name] for name in kept]
    assert new.record["rotatedFrom"] == old.record["recordId"] != new.record["recordId"]
    assert standing(record_of(ada, old)) == ("unsubscribed", "rotated")
    assert stored_routes(stack) == {new.record["browserId"]}


def test_the_link_between_two_endpoints_lasts_7_days(stack, ada):
    new = rotate(stack, ada.subscribe())
    stack.advance(days=7, seconds=-5)
    assert record_of(ada, new)["rotatedFrom"]
    stack.advance(10)
    assert record_of(ada, new)["rotatedFrom"] is None
    assert not [item for item in stack.items() if "successor" in item]


def test_one_browser_with_a_global_and_two_community_records(stack, ada, sender):
    def reaches(device):
        """Which of these sends get to the device, each at most once."""
        device.pushes.clear()
        for community in ("north", "south", "west", None):
            sender.deliver(ada, kind="security", community_id=community)
        sent = {each["id"]: each["community_id"] for each in ada.inbox()}
        return [sent[push.json["data"]["notification_id"]] for push in device.pushes]

    old = stack.device()
    for community in (None, "north", "south"):
        ada.subscribe(old, community_id=community)
    assert reaches(old) == ["north", "south", "west", None]
    ada.unsubscribe(old)
    assert reaches(old) == ["north", "south", None]

    new = rotate(stack, old)
    live = [each for each in ada.records() if standing(each) == ACTIVE]
    assert sorted(each["communityId"] for each in live) == ["north", "south"]
    assert (reaches(new), reaches(old)) == (["north", "south", None], [])
    ada.unsubscribe(new, community_id="north")
    assert reaches(new) == ["south", None]


def test_the_old_records_stay_live_if_the_new_ones_cannot_be_stored(stack, ada, sender):
    old = ada.subscribe()
    stack.calls.fail("TransactWriteItems")
    assert try_rotate(stack, old.device_token, stack.device()).status_code == 503
    assert [standing(each) for each in ada.records()] == [ACTIVE]
    assert sender.deliver(ada)["status"] == "sent"


def test_the_same_endpoint_refreshes_keys_and_retention(stack, ada, sender):
    device = ada.subscribe()
    stack.skip(days=60)
    device.renew_keys()
    rotate(stack, device, device)

    assert ada.records() == [device.record]
    assert days_left(stack, device.record["retentionUntil"]) == 90
    sender.deliver(ada)
    assert device.pushes[0].json["title"] == "Hello"


def test_the_same_endpoint_never_clears_stale(stack, ada, sender):
    device = ada.subscribe()
    lose_route(sender, ada, device)
    device.renew_keys()
    assert rotate(stack, device, device).record["deliveryState"] == "stale"
    assert stored_routes(stack) == set()


def test_no_replacement_pauses_the_records_until_the_next_visit(stack, ada, sender):
    old = ada.subscribe()
    new = stack.device()
    (record,) = ok(try_rotate(stack, old.device_token, None))["records"]
    assert (record["subscriptionState"], record["nextAction"]) == ("rotating", "reconcile")
    assert sender.deliver(ada)["deliveries"][0]["reason"] == "no_subscriptions"

    reconcile(ada, new, record_id=record["recordId"])
    sender.deliver(ada)
    assert (len(old.attempts), len(new.pushes)) == (0, 1)


def test_a_rotation_onto_an_endpoint_that_the_page_subscribed_doubles_nothing(stack, ada, sender):
    old = ada.subscribe()
    new = ada.subscribe()
    ada.subscribe(old, community_id="north")
    rotate(stack, old, new)

    live = [each["communityId"] for each in ada.records() if standing(each) == ACTIVE]
    assert sorted(live, key=str) == [None, "north"]
    sender.deliver(ada)
    assert (len(old.attempts), len(new.attempts)) == (0, 1)


def test_a_late_rotation_does_not_bring_back_a_topic_turned_off_since(stack, ada):
    old = ada.subscribe(community_id="north")
    new = ada.subscribe(ada.subscribe(), community_id="north")
    ada.unsubscribe(new, community_id="north")
    rotate(stack, old, new)
    assert [each["communityId"] for each in ada.records() if standing(each) == ACTIVE] == [None]


def test_a_late_rotation_does_not_undo_a_logout_of_the_new_endpoint(stack, ada):
    old = ada.subscribe(community_id="north")
    new = ada.subscribe()
    log_out(ada, new)
    assert refusal(try_rotate(stack, old.device_token, new)) == ENDED
    assert new.record["browserId"] not in stored_routes(stack)


def test_an_unsubscribe_by_the_old_record_id_reaches_the_new_record(stack, ada):
    old = ada.subscribe()
    new = rotate(stack, old)
    ok(ada.post("/webpush/unsubscribe", {"record_id": old.record["recordId"]}))
    assert record_of(ada, new)["reason"] == "unsubscribed"


def test_a_rotation_overtaken_by_a_logout_is_refused(stack, ada):
    old = ada.subscribe()
    stack.calls.before("TransactWriteItems", function="Rotate", run=lambda: log_out(ada, old))
    assert refusal(try_rotate(stack, old.device_token, stack.device())) == ENDED
    assert stored_routes(stack) == set()


def test_a_rotation_cannot_leave_the_allowed_hosts(stack, ada):
    old = ada.subscribe()
    elsewhere = stack.device()
    elsewhere.endpoint = "https://push.invalid/abc"
    assert refusal(try_rotate(stack, old.device_token, elsewhere)) == (422, "endpoint_not_allowed")
    assert standing(record_of(ada, old)) == ACTIVE


def test_a_retry_follows_the_browser_to_its_new_endpoint(stack, ada, sender):
    old = ada.subscribe()
    old.answer(503)
    sender.deliver(ada)
    new = rotate(stack, old)
    stack.advance(60)
    assert (len(old.attempts), len(new.pushes)) == (1, 1)


class TestA410ForTheOldEndpoint:
    @pytest.fixture
    def old(self, ada):
        device = ada.subscribe()
        device.forget()
        return device

    @pytest.fixture
    def new(self, stack):
        return stack.device()

    @pytest.fixture
    def assert_the_new_record_works(self, stack, ada, sender, old, new):
        def check():
            assert [attempt.status for attempt in old.attempts] == [410]
            record = record_of(ada, new)
            assert (*standing(record), record["deliveryState"]) == (*ACTIVE, "unknown")
            assert days_left(stack, record["retentionUntil"]) == 90
            sender.deliver(ada)
            assert (len(old.attempts), len(new.pushes)) == (1, 1)

        return check

    def test_before_the_rotation(self, stack, ada, sender, old, new, assert_the_new_record_works):
        sender.deliver(ada)
        rotate(stack, old, new)
        assert_the_new_record_works()

    def test_between_the_rotations_read_and_its_write(
        self, stack, ada, sender, old, new, assert_the_new_record_works
    ):
        stack.calls.before("TransactWriteItems", function="Rotate", run=lambda: sender.deliver(ada))
        rotate(stack, old, new)
        assert actions(ada) == ["subscribed", "route_gone", "rotated_in", "rotated"]
        assert_the_new_record_works()

    def test_while_the_browser_has_no_replacement_yet(
        self, stack, ada, sender, old, new, assert_the_new_record_works
    ):
        old.while_in_flight(lambda: ok(try_rotate(stack, old.device_token, None)))
        sender.deliver(ada)
        rotate(stack, old, new)
        assert_the_new_record_works()

    def test_after_the_rotation(self, stack, ada, sender, old, new, assert_the_new_record_works):
        old.while_in_flight(lambda: rotate(stack, old, new))
        sender.deliver(ada)
        assert_the_new_record_works()


@pytest.mark.parametrize(
    "refresh", [lambda ada, device: ada.subscribe(device), reconcile], ids=["subscribe", "visit"]
)
def test_a_410_for_the_old_keys_does_not_stop_the_refreshed_subscription(ada, sender, refresh):
    device = ada.subscribe()
    device.answer("gone")
    device.while_in_flight(lambda: (device.renew_keys(), refresh(ada, device)))
    sender.deliver(ada)
    assert sender.deliver(ada)["status"] == "sent"


@pytest.mark.parametrize("answer", [201, "gone", "key_mismatch", 503])
def test_no_late_answer_undoes_an_unsubscribe(stack, ada, sender, answer):
    device = ada.subscribe()
    device.answer(answer)
    device.while_in_flight(lambda: ada.unsubscribe(device))
    sender.send(ada)
    stack.advance(hours=1)

    assert actions(ada) == ["subscribed", "unsubscribed"]
    assert (len(device.attempts), stored_routes(stack)) == (1, set())


class TestDeviceTokens:
    def test_a_used_token_repeats_its_answer_for_the_same_successor_only(self, stack, ada):
        old = ada.subscribe()
        new = stack.device()
        answer = ok(try_rotate(stack, old.device_token, new))
        before = stack.items()

        assert ok(try_rotate(stack, old.device_token, new)) == answer
        for other in (stack.device(), old, None):
            assert refusal(try_rotate(stack, old.device_token, other)) == ENDED
        assert stack.items() == before

    @pytest.mark.parametrize("ending", ["unsubscribe", "logout", "denied", "expiry", "closure"])
    def test_an_ending_voids_it_even_if_the_endpoint_is_subscribed_again(self, stack, ada, ending):
        device = ada.subscribe()
        token = device.device_token
        {
            "unsubscribe": lambda: ada.unsubscribe(device),
            "logout": lambda: log_out(ada, device),
            "denied": lambda: reconcile(ada, device, "denied"),
            "expiry": lambda: stack.skip(days=90),
            "closure": lambda: ok(ada.delete("/account")),
        }[ending]()
        assert refusal(try_rotate(stack, token, stack.device())) == ENDED

        ada.sign_in()
        ada.subscribe(device)
        assert refusal(try_rotate(stack, token, stack.device())) == ENDED
        ok(stack.anonymous.post("/webpush/logout", {"device_token": token}))
        assert standing(record_of(ada, device)) == ACTIVE

    def test_successors_inherit_the_year_and_only_a_login_starts_another(self, stack, ada):
        device = ada.subscribe()
        for day in range(4):
            stack.skip(days=89)
            device = rotate(stack, device, device if day % 2 else None)
        stack.skip(days=9, seconds=-10)
        rotate(stack, device, device)
        stack.skip(10)
        assert refusal(try_rotate(stack, device.device_token, stack.device())) == INVALID

        device.device_token = reconcile(ada, device)["device_token"]
        assert standing(rotate(stack, device).record) == ACTIVE

    def test_an_altered_token_or_one_of_another_kind_is_400(self, stack, ada, bob, sender):
        hers = ada.subscribe()
        his = bob.subscribe()
        sender.deliver(ada)
        mixed = f"{his.device_token.partition('.')[0]}.{hers.device_token.partition('.')[2]}"
        click = hers.pushes[0].json["data"]["click_tracking_token"]

        for token in ("", "é.é", mixed, click, ada.token):
            assert refusal(try_rotate(stack, token, stack.device())) == INVALID
            logout = stack.anonymous.post("/webpush/logout", {"device_token": token})
            assert refusal(logout) == INVALID

    def test_a_device_token_is_no_login(self, stack, ada):
        device = ada.subscribe()
        assert stack.caller(device.device_token).get("/webpush/subscriptions").status_code == 401
