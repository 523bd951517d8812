"""What is pushed, and to whom."""

import base64
import threading
import time

import pytest
from tests.support.harness import at_once

from pushkeep.errors import ConfigurationError
from pushkeep.keys import vapid


def reasons(report):
    return report["status"], [(each["outcome"], each["reason"]) for each in report["deliveries"]]


def test_a_push_carries_the_words_and_what_a_click_needs(ada, device, sender):
    report = sender.deliver(ada, title="Café", body="Ready", url="/menu")

    (push,) = device.pushes
    data = {"url": "/menu", "notification_id": report["id"], "rule_id": "direct"}
    data["click_tracking_token"] = push.json["data"]["click_tracking_token"]
    words = {"title": "Café", "body": "Ready", "lang": "en", "dir": "ltr"}
    assert push.json == words | {"tag": report["id"], "data": data}
    assert not {"topic", "urgency"} & set(push.headers)


def test_the_log_has_an_entry_for_each_device(ada, sender):
    devices = [ada.subscribe(), ada.subscribe()]

    report = sender.deliver(ada)

    log = {each["record_id"]: each for each in report["deliveries"]}
    assert set(log) == {each.record["recordId"] for each in devices}
    accepted = {"channel": "webpush", "outcome": "accepted", "provider_status": 201, "attempts": 1}
    for entry in log.values():
        assert entry.items() >= (accepted | {"reason": None}).items()
        assert entry["at"].startswith("2030-01-15T12:00:00")
    assert report["status"] == ada.inbox()[0]["status"] == "sent"


def test_with_nowhere_to_go_it_fails_and_is_still_in_the_inbox(ada, sender):
    report = sender.deliver(ada)

    assert reasons(report) == ("failed", [("skipped", "no_subscriptions")])
    assert [each["status"] for each in ada.inbox()] == ["failed"]


def test_a_kind_refused_after_the_send_is_suppressed_and_still_in_the_inbox(
    stack, ada, device, sender
):
    sent = sender.send(ada, kind="news")
    ada.prefer(enabled_notification_kinds=["orders"])

    stack.drain()

    assert reasons(sender.report(sent)) == ("suppressed", [("suppressed", "kind_disabled")])
    assert (device.attempts, ada.inbox()[0]["status"]) == ([], "suppressed")


def test_what_the_catalogue_does_not_offer_cannot_be_refused(stack, ada, device, sender):
    ada.prefer(enabled_notification_kinds=[], max_per_day=10)
    kinds = ["security", "unlisted", None]
    assert [sender.deliver(ada, kind=kind)["status"] for kind in kinds] == ["sent"] * 3

    retired = {"label": "News", "description": "", "cadence": "", "active": False}
    stack.use_catalog({"kinds": {"news": retired}})

    assert sender.deliver(ada, kind="news")["status"] == "sent"


def test_a_community_send_reaches_its_own_and_the_unscoped_once_per_browser(stack, ada, sender):
    unscoped = ada.subscribe()
    rome = ada.subscribe(community_id="rome")
    milan = ada.subscribe(community_id="milan")
    ada.subscribe(unscoped, community_id="rome")

    sender.send(ada, title="Rome", community_id="rome")
    sender.deliver(ada, title="All")

    got = [sorted(push.json["title"] for push in each.pushes) for each in (unscoped, rome, milan)]
    assert got == [["All", "Rome"], ["All", "Rome"], ["All"]]


def test_in_one_batch_each_token_names_its_own_origin(stack, ada, bob, sender):
    origins = [stack.push_service.origin, stack.push_service.new_origin()]
    devices = [who.subscribe(stack.device(origin=o)) for who in (ada, bob) for o in origins]
    sender.send(ada)
    sender.send(bob)

    batch = stack.receive()
    assert (len(batch), stack.handle(batch)) == (2, [])

    for each in devices:
        assert [push.claims["aud"] for push in each.pushes] == [each.origin.url]


def test_later_pushes_reuse_the_connection_and_the_token(ada, device, sender):
    sender.deliver(ada)
    sender.deliver(ada)

    first, second = device.pushes
    assert first.client_port == second.client_port
    assert first.headers["authorization"] == second.headers["authorization"]
    assert time.time() + 3600 < first.claims["exp"] < time.time() + 86_400


def test_a_batch_is_pushed_concurrently(stack, ada, bob, sender):
    devices = [ada.subscribe(), ada.subscribe(), bob.subscribe()]
    together = threading.Barrier(len(devices), timeout=8)
    for each in devices:
        each.while_in_flight(together.wait)
    sender.send(ada)
    sender.send(bob)

    stack.drain()

    assert not together.broken
    assert [len(each.pushes) for each in devices] == [1, 1, 1]


@pytest.mark.parametrize(
    ("fields", "wait", "header"),
    [({}, 0, "86400"), ({"ttl": 1}, 0, "1"), ({"ttl": 2_419_200}, 200, "2419000")],
)
def test_the_ttl_header_is_what_remains_and_positive(
    stack, ada, device, sender, fields, wait, header
):
    sender.send(ada, **fields)
    stack.skip(wait)

    stack.drain()

    assert device.pushes[0].headers["ttl"] == header


def test_one_that_waited_past_its_ttl_is_not_pushed(stack, ada, device, sender):
    sent = sender.send(ada, ttl=60)
    stack.skip(61)

    stack.drain()

    assert reasons(sender.report(sent)) == ("failed", [("skipped", "expired")])
    assert device.attempts == []


def test_any_collapse_key_gives_a_topic_that_apple_accepts(stack, ada, sender):
    device = ada.subscribe(stack.device("apple"))

    for key in ("order-1234567", "order-1234567", "é /\r\n" * 50):
        sender.deliver(ada, collapse_key=key, urgency="high")

    first, same, other = [push.headers["topic"] for push in device.pushes]
    assert first == same != other
    for topic in (first, other):
        assert len(topic) <= 32
        assert b"order" not in base64.urlsafe_b64decode(topic + "==")
    assert device.pushes[0].headers["urgency"] == "high"


@pytest.mark.parametrize("letter", ["я", "😀", '"', "\0"], ids=ascii)
def test_a_long_body_is_cut_to_fit_and_the_inbox_has_it_all(ada, device, sender, letter):
    sender.deliver(ada, body=letter * 4000)

    (push,) = device.pushes
    assert 2600 - 6 < len(push.plaintext) <= 2600
    assert (push.json["title"], set(push.json["body"])) == ("Hello", {letter})
    assert ada.inbox()[0]["body"] == letter * 4000


def test_the_title_gives_way_before_the_link_does(ada, device, sender):
    url = "/" + '"' * 999

    sender.deliver(ada, title="😀" * 200, url=url)

    (push,) = device.pushes
    assert len(push.plaintext) <= 2600
    assert (push.json["data"]["url"], set(push.json["title"])) == (url, {"😀"})


def test_a_message_handled_twice_in_turn_gives_one_push(stack, ada, device, sender):
    sent = sender.send(ada)
    records = stack.receive()
    assert stack.handle(records) == []
    report = sender.report(sent)

    stack.skip(hours=1)
    assert stack.handle(records) == []

    assert (len(device.attempts), sender.report(sent)) == (1, report)


def test_a_message_handled_several_times_at_once_gives_one_push(stack, ada, device, sender):
    sender.send(ada)
    records = stack.receive()
    device.while_in_flight(lambda: stack.handle(records))

    at_once(*[lambda: stack.handle(records * 2)] * 3)

    stack.advance(hours=1)
    assert len(device.attempts) == 1


def test_a_duplicate_message_does_not_start_a_retry_early(stack, ada, device, sender):
    device.answer(503)
    sender.send(ada)
    records = stack.receive()

    stack.handle(records)
    stack.handle(records)

    assert len(device.attempts) == 1


def test_an_unreadable_message_fails_alone(stack, ada, device, sender):
    sender.send(ada)
    (record,) = stack.receive()

    failed = stack.handle([record | {"messageId": "bad", "body": "{"}, record])

    assert (failed, len(device.pushes)) == (["bad"], 1)


@pytest.mark.parametrize("subject", ["mailto:a@localhost", "https://localhost", "ops@shop.example"])
def test_a_subject_that_apple_would_refuse_stops_the_start(stack, subject):
    stack.set(VAPID_SUBJECT=subject)

    with pytest.raises(ConfigurationError, match="VAPID_SUBJECT"):
        stack.functions.start("Deliver")


@pytest.mark.parametrize("function", ["Deliver", "DeliverBulk"])
def test_a_key_pair_that_does_not_match_stops_the_start(stack, function):
    other = {"vapid_private_keys": {"v1": vapid.private_text(vapid.generate())}}
    stack.put_secret("DeliveryKeys", stack.secret("DeliveryKeys") | other)

    with pytest.raises(ConfigurationError, match=r"VAPID_PUBLIC_KEY.*VAPID_PRIVATE_KEY"):
        stack.functions.start(function)
