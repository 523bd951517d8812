"""What a record is for, and how long it and its traces last."""

from datetime import datetime

import pytest
from tests.subscriptions.steps import (
    ACTIVE,
    actions,
    days_left,
    lose_route,
    record_of,
    standing,
    stored_routes,
)
from tests.support.callers import ok

EXPIRED = ("expired", "retention_ended")


def skip_to(stack, moment, seconds=0.0):
    """Neither the sweep nor TTL deletion runs, so only a read's own check can see the date."""
    stack.skip((datetime.fromisoformat(moment) - stack.now).total_seconds() + seconds)


def test_a_record_receives_only_its_purposes_kinds(ada, sender):
    narrow = ada.subscribe(purpose="order-status")
    general = ada.subscribe()
    ada.prefer(max_per_day=10)
    for kind in ("orders", "news", "security", "unlisted", None):
        sender.deliver(ada, kind=kind, title=str(kind))

    assert [push.json["title"] for push in narrow.pushes] == ["orders"]
    assert len(general.pushes) == 5


def test_two_purposes_on_one_browser_get_one_push_and_expire_apart(stack, ada, sender):
    device = ada.subscribe(ada.subscribe(), purpose="order-status")
    sender.deliver(ada, kind="orders")
    stack.advance(days=31)
    sender.deliver(ada, kind="orders")

    assert len(device.pushes) == 2
    assert {each["purpose"]: standing(each) for each in ada.records()} == {
        "order-status": EXPIRED,
        "general": ACTIVE,
    }


def test_a_purpose_taken_out_of_the_catalogue_covers_nothing(stack, ada, sender):
    device = ada.subscribe(purpose="order-status")
    stack.use_catalog({"default_language": "en", "kinds": {}})
    sender.deliver(ada, kind="orders")
    assert device.attempts == []


@pytest.mark.parametrize(("purpose", "days"), [("general", 90), ("order-status", 30)])
def test_expiry_holds_from_the_second_it_falls_due(stack, ada, sender, purpose, days):
    device = ada.subscribe(purpose=purpose)
    assert days_left(stack, device.record["retentionUntil"]) == days

    skip_to(stack, device.record["retentionUntil"], -0.5)
    assert sender.deliver(ada, kind="orders")["status"] == "sent"
    skip_to(stack, device.record["retentionUntil"])
    assert sender.deliver(ada, kind="orders")["deliveries"][0]["reason"] == "no_subscriptions"
    assert standing(record_of(ada, device)) == EXPIRED
    assert len(device.attempts) == 1


def test_a_retry_is_not_sent_to_a_record_that_expired_meanwhile(stack, ada, sender):
    device = ada.subscribe()
    device.answer(503)
    skip_to(stack, device.record["retentionUntil"], -2)
    sender.send(ada)
    stack.advance(60)
    assert len(device.attempts) == 1


@pytest.mark.parametrize(("given", "kept"), [(3, 3), (400, 90), (1e12, 90)])
def test_a_record_never_outlasts_the_subscriptions_expiration_time(stack, ada, given, kept):
    device = stack.device()
    expiry = (stack.now.timestamp() + given * 86_400) * 1000
    ada.subscribe(device, subscription=device.subscription | {"expirationTime": expiry})
    assert days_left(stack, device.record["retentionUntil"]) == kept


def test_a_stale_record_loses_its_route_at_once_and_lasts_7_days(stack, ada, sender):
    device = ada.subscribe()
    lose_route(sender, ada, device)
    assert stored_routes(stack) == set()
    until = record_of(ada, device)["retentionUntil"]
    assert days_left(stack, until) == 7
    skip_to(stack, until)
    assert standing(record_of(ada, device)) == EXPIRED


def test_an_explicit_subscribe_is_the_way_back_after_a_410(ada, sender):
    device = ada.subscribe()
    device.answer("gone")
    sender.deliver(ada)
    assert ada.subscribe(device).record["deliveryState"] == "unknown"
    assert sender.deliver(ada)["status"] == "sent"


@pytest.mark.parametrize(("unsubscribes", "days"), [(True, 30), (False, 97)])
def test_an_ended_record_is_served_until_its_date_only(stack, ada, unsubscribes, days):
    device = ada.subscribe()
    if unsubscribes:
        ada.unsubscribe(device)
    stack.skip(days=days, seconds=-1)
    assert len(ada.records()) == 1
    stack.skip(2)
    assert ada.records() == []
    assert device.record["recordId"] in stack.dump()


def test_every_period_is_a_setting(stack, ada, sender):
    stack.set(
        LIVE_RECORD_DAYS=11,
        STALE_RECORD_DAYS=2,
        UNSUBSCRIBED_RECORD_DAYS=5,
        EXPIRED_RECORD_DAYS=1,
        JOURNAL_DAYS=1,
    )
    live = ada.subscribe()
    stale = ada.subscribe()
    ended = ada.subscribe()
    ada.unsubscribe(ended)
    lose_route(sender, ada, stale)
    dates = [record_of(ada, device)["retentionUntil"] for device in (live, stale, ended)]
    assert [days_left(stack, date) for date in dates] == [11, 2, 5]

    stack.skip(days=3, seconds=1)
    assert (len(ada.records()), actions(ada)) == (2, [])


def test_lengthening_a_period_moves_the_stored_dates_once(stack, ada):
    ada.subscribe()
    stack.advance(days=91)
    stack.set(EXPIRED_RECORD_DAYS=20)
    stack.calls.clear()
    stack.advance(days=15)

    assert [standing(each) for each in ada.records()] == [EXPIRED]
    assert len(stack.calls.matching("Query", function="DoChores")) == 1


def test_left_alone_only_the_participant_item_remains(stack, ada, sender):
    ada.subscribe(request_id="once")
    ada.unsubscribe(ada.subscribe())
    sender.deliver(ada, key="order-1")
    stack.advance(days=90 + 90 + 3)

    assert {item["sk"] for item in stack.items()} == {"state"}
    everyone = {"everyone": True, "title": "Hi", "body": "All"}
    ok(sender.post("/admin/broadcasts", everyone), 202)
    stack.drain()
    assert ada.inbox() == []
