"""Pictures, actions and the site's own data."""

import json

import pytest
from tests.account.traces import RICH, broadcast, in_days
from tests.mail.mailbox import reader
from tests.support.callers import ok, refusal

from pushkeep.channels.webpush.payload import MAX_PUSH_BYTES

pytestmark = pytest.mark.slow

CATALOG = """
languages: [en, it]
rules:
  shipped:
    title: Shipped
    body: ""
    image: https://cdn.shop.example/{sku}.jpg
    actions:
      - id: track
        label: {en: "Track {sku}", it: "Segui {sku}"}
        url: /track/{sku}
    data: {sku: "{sku}", version: 2, pinned: true, zip: 01234, code: "7", gone: null}
  comment:
    title: Comment
    body: ""
    batch: {window: 10m}
"""
TRACK = RICH["actions"][0]
LONG_URL = "https://cdn.shop.example/" + "a" * 970


def rich_part(notification):
    return {name: notification[name] for name in RICH}


def size(push):
    return len(json.dumps(push.json, ensure_ascii=False, separators=(",", ":")).encode())


def test_a_send_and_a_broadcast_carry_all_four_to_the_inbox_and_the_push(stack, ada, sender):
    device = ada.subscribe()

    sender.deliver(ada, **RICH)
    broadcast(sender, everyone=True, **RICH)
    stack.drain()

    assert list(map(rich_part, ada.inbox())) == [RICH, RICH]
    for push in device.pushes:
        assert rich_part(push.json | {"data": push.json["data"]["custom"]}) == RICH
        assert push.json["data"].keys() >= {"url", "notification_id", "click_tracking_token"}
    assert len(device.pushes) == 2


@pytest.mark.parametrize("top", ["", "message_format: icu"])
def test_a_rule_fills_them_from_its_facts_in_the_language_at_the_time(stack, ada, sender, top):
    stack.use_catalog(top + CATALOG)
    send = {"rule_id": "shipped", "facts": {"sku": "a/b"}, "icon": RICH["icon"]}
    sender.send(ada, send_at=in_days(stack, 1), **send)
    ada.prefer(lang="it")

    stack.advance(days=1, seconds=5)

    ada.sign_in()
    data = {"sku": "a/b", "version": 2, "pinned": True, "zip": "01234", "code": "7", "gone": None}
    assert rich_part(ada.inbox()[0]) == {
        "image": "https://cdn.shop.example/a%2Fb.jpg",
        "icon": RICH["icon"],
        "actions": [{"id": "track", "label": "Segui a/b", "url": "/track/a%2Fb"}],
        "data": data,
    }


def test_a_batch_has_those_of_its_latest_event(stack, ada, sender):
    stack.use_catalog(CATALOG)

    sender.send(ada, rule_id="comment", image=LONG_URL)
    assert rich_part(sender.send(ada, rule_id="comment", **RICH)) == RICH
    latest = sender.send(ada, rule_id="comment", data={})

    assert rich_part(latest) == {"image": None, "icon": None, "actions": [], "data": {}}


def test_what_does_not_fit_a_push_is_dropped_and_the_data_first(stack, ada, sender):
    stack.set(DEFAULT_MAX_PER_DAY=10)
    device = ada.subscribe()
    long_actions = [TRACK | {"id": id, "url": LONG_URL} for id in "ab"]

    sender.deliver(ada, **RICH | {"data": {"a": "x" * 2040}})
    sender.deliver(ada, body="語" * 4000, **RICH)
    sender.deliver(ada, image=LONG_URL, icon=LONG_URL, url=LONG_URL, data={"a": 1})
    sender.deliver(ada, title="🎉" * 200, body="🎉" * 200, url=LONG_URL, actions=long_actions)

    carried = [push.json.keys() & {"actions", "icon", "image"} for push in device.pushes]
    assert carried == [{"actions", "icon", "image"}] * 2 + [{"icon"}, set()]
    assert not any("custom" in push.json["data"] for push in device.pushes)
    assert max(map(size, device.pushes)) <= MAX_PUSH_BYTES
    assert device.pushes[0].json["body"] == "A test"
    assert len(device.pushes[1].json["body"]) > 600
    assert device.pushes[3].json["title"] == "🎉" * 200
    assert ada.inbox()[0]["actions"] == long_actions


def test_a_private_kind_lets_none_of_them_leave(stack, sender):
    person = reader(stack)
    device = person.subscribe()

    sender.deliver(person, kind="security", **RICH)

    left = json.dumps([device.pushes[0].json, stack.mail[-1]])
    assert stack.mail[-1]["subject"] == device.pushes[0].json["title"] == "Security"
    assert not [word for word in ("cdn.shop", "Track it", "/track/7", "gift") if word in left]
    assert rich_part(person.inbox()[0]) == RICH


def test_a_retraction_erases_them(stack, ada, sender):
    sent = sender.deliver(ada, **RICH)
    later = sender.send(ada, send_at=in_days(stack, 1), **RICH)
    to_all = broadcast(sender, user_ids=[ada.subject], **RICH)
    stack.drain()

    for each in (sent, later):
        ok(sender.post(f"/admin/notifications/{each['id']}/retract"), 204)
    ok(sender.post(f"/admin/broadcasts/{to_all['id']}/retract"), 204)
    stack.drain()

    assert not [word for word in ("cdn.shop", "Track it", "gift") if word in stack.dump()]


def test_a_click_in_the_inbox_is_recorded_once_under_its_action(ada, bob, sender):
    sent = sender.deliver(ada, **RICH)
    path = f"/notifications/{sent['id']}"
    assert refusal(bob.post(f"{path}/click", {"action": "other"})) == (404, "not_found")

    first = ok(ada.post(f"{path}/click", {"action": "track"}))

    assert first["read_at"]
    assert ok(ada.post(f"{path}/click")) == first
    assert sender.report(sent)["click_action"] == "track"
    ok(ada.delete(path), 204)
    assert refusal(ada.post(f"{path}/click"))[1] == "notification_deleted"


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("fields", "place", "cause"),
    [
        ({"image": "http://cdn.shop.example/a.png"}, "image", "https"),
        ({"icon": "/logo.png"}, "icon", "https"),
        ({"icon": "data:image/png;base64,AAAA"}, "icon", "https"),
        ({"actions": [TRACK | {"id": id} for id in "abc"]}, "actions", "at most 2"),
        ({"actions": [TRACK, TRACK]}, "actions", "an id of its own"),
        ({"actions": [TRACK | {"id": "default"}]}, "actions", "the notification itself"),
        ({"actions": [TRACK | {"url": "javascript:go()"}]}, "actions.0.url", "https URL"),
        ({"actions": [TRACK | {"label": " "}]}, "actions.0.label", "white space"),
        ({"data": ["a"]}, "data", "object"),
        ({"data": {"a": "é" * 1021}}, "data", "2,048 bytes"),
        ({"data": nested(11)}, "data", "10 deep"),
        ({"data": {"a": float("nan")}}, "data", "JSON"),
    ],
)
def test_what_is_wrong_is_named(sender, fields, place, cause):
    body = {"user_id": "ada", "title": "Hi", "body": "", **fields}

    (fault,) = ok(sender.post("/admin/notifications", body), 422)["detail"]

    assert ".".join(map(str, fault["loc"])) == f"body.{place}"
    assert cause in fault["msg"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": RICH["image"]}, "the rule sets this"),
        ({"facts": {}}, "the rule needs this fact"),
        ({"facts": {"sku": ".."}}, "would lead to another page"),
        ({"facts": {"sku": "x" * 990}}, "at most 1000 bytes"),
    ],
)
def test_a_send_cannot_spoil_a_rules_own(stack, sender, fields, cause):
    stack.use_catalog(CATALOG)
    body = {"user_id": "ada", "rule_id": "shipped", "facts": {"sku": "a"}, **fields}

    assert cause in sender.post("/admin/notifications", body).json["detail"][0]["msg"]
