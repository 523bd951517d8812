"""Someone who keeps clicking does not expire."""

from datetime import timedelta

import pytest
from tests.subscriptions.steps import actions, days_left, lose_route, record_of, rotate
from tests.support.callers import ok

from pushkeep import clock

pytestmark = pytest.mark.slow


def click(stack, push):
    token = push.json["data"]["click_tracking_token"]
    return stack.anonymous.post("/notifications/track-click", {"token": token})


def left(stack, person):
    """The days that each record has left, oldest record first."""
    person.sign_in()
    return [days_left(stack, each["retentionUntil"]) for each in reversed(person.records())]


@pytest.mark.parametrize("who", ["person", "guest"])
def test_clicks_on_days_1_45_and_89_keep_a_subscriber_past_day_91(stack, ada, who):
    stack.set(ALLOW_GUESTS=True)
    subscriber = stack.guest() if who == "guest" else ada
    device = subscriber.device if who == "guest" else ada.subscribe()
    for days in (1, 44, 44):
        stack.advance(days=days)
        stack.sender().deliver(subscriber)
        ok(click(stack, device.pushes[-1]))
    stack.advance(days=89)
    assert stack.sender().deliver(subscriber)["status"] == "sent"
    stack.advance(days=2)
    assert stack.sender().deliver(subscriber)["status"] == "failed"


def test_only_the_records_that_accepted_the_push_are_renewed(stack, ada):
    phone = ada.subscribe()
    ada.subscribe(phone, community_id="north")
    ada.subscribe(phone, community_id="south")
    ada.subscribe(phone, purpose="order-status")
    ada.subscribe().always_answer(400)
    stack.advance(days=10)
    stack.sender().deliver(ada, kind="news", community_id="north")
    ada.sign_in()
    journal = actions(ada)
    ok(click(stack, phone.pushes[0]))
    assert left(stack, ada) == [90, 90, 80, 20, 80]
    assert actions(ada) == journal


def test_a_second_click_renews_nothing_but_finishes_a_failed_renewal(stack, ada, sender):
    device = ada.subscribe()
    sender.deliver(ada)
    stack.skip(days=10)
    stack.calls.fail("TransactWriteItems")
    assert click(stack, device.pushes[0]).status_code == 503
    stack.skip(days=5)
    ok(click(stack, device.pushes[0]))
    stored = stack.dump()
    stack.skip(days=5)
    ok(click(stack, device.pushes[0]))
    assert (left(stack, ada), stack.dump()) == ([80], stored)


def test_a_click_in_the_inbox_counts_and_follows_a_rotation(stack, ada, sender):
    old = ada.subscribe()
    sent = sender.deliver(ada)
    new = rotate(stack, old)
    stack.skip(days=3)
    ada.sign_in()
    ok(ada.post(f"/notifications/{sent['id']}/click"))
    assert days_left(stack, record_of(ada, new)["retentionUntil"]) == 90


def test_a_click_revives_nothing_and_outlasts_no_expiration_time(stack, ada, sender):
    ended, stale, brief = ada.subscribe(), ada.subscribe(), stack.device()
    expiry = {"expirationTime": clock.to_millis(stack.now + timedelta(days=20))}
    ok(ada.post("/webpush/subscribe", {"subscription": brief.subscription | expiry}))
    sender.deliver(ada)
    ada.unsubscribe(ended)
    lose_route(sender, ada, stale)
    stack.skip(days=1)
    ok(click(stack, ended.pushes[0]))
    assert left(stack, ada) == [29, 6, 19]


def test_a_send_to_an_alias_renews_its_holders_record(stack, ada, sender):
    sender.send("ada")
    device = ada.subscribe()
    stack.drain()
    stack.skip(days=10)
    ok(click(stack, device.pushes[0]))
    assert left(stack, ada) == [90]
