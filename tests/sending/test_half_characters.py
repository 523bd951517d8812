"""Half an emoji is dropped from free text. Anywhere else it is a 422 that names the field."""

import pytest
from tests.support.callers import ok

from pushkeep.http.surrogates import without_halves

SENDS = "/admin/notifications"
DIRECT = {"user_id": "ada", "title": "Hi", "body": "There"}
RULE = {"user_id": "ada", "rule_id": "order_shipped"}
HALF = "\ud83c"


def places(response):
    return [".".join(map(str, fault["loc"])) for fault in ok(response, 422)["detail"]]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (rb"a\ud83c", rb"a"),
        (rb"\uDF89a", rb"a"),
        (rb"\ud83c\udf89", rb"\ud83c\udf89"),
        (rb"\uD83C\uDF89", rb"\uD83C\uDF89"),
        (rb"\ud83c\ud83c\udf89\udf89", rb"\ud83c\udf89"),
        (rb"\udf89\ud83c", rb""),
        (rb"\\ud83c", rb"\\ud83c"),
        (rb"\\\ud83c", rb"\\"),
        (rb"\\ud83c\udf89", rb"\\ud83c"),
        (rb"\ud7ff\ue000\ud83c\n", rb"\ud7ff\ue000\n"),
    ],
)
def test_only_lone_halves_are_removed(sent, kept):
    assert without_halves(sent) == kept


def test_a_title_body_or_fact_is_sent_without_the_half(stack, ada, sender):
    device = ada.subscribe()

    sender.deliver(ada, title={"en": "\udf89Hi 🎉"}, body=f"Nice one {HALF}")
    sender.deliver(ada, rule_id="order_shipped", facts={"number": f"7{HALF}"})
    ok(sender.post("/admin/broadcasts", {"everyone": True, "title": "Sale", "body": HALF}), 202)
    stack.drain()

    assert [(push.json["title"], push.json["body"]) for push in device.pushes] == [
        ("Hi 🎉", "Nice one "),
        ("Order 7 shipped", "It is on its way."),
        ("Sale", ""),
    ]


@pytest.mark.parametrize(
    ("path", "body", "place"),
    [
        (SENDS, DIRECT | {"user_id": f"ada{HALF}"}, "user_id"),
        (SENDS, DIRECT | {"kind": f"news{HALF}"}, "kind"),
        (SENDS, DIRECT | {"url": f"/a{HALF}"}, "url"),
        (SENDS, DIRECT | {"collapse_key": f"a{HALF}"}, "collapse_key"),
        (SENDS, DIRECT | {"title": HALF}, "title"),
        (SENDS, DIRECT | {"title": {f"en{HALF}": "Hi"}}, "title.en"),
        (SENDS, DIRECT | {f"user_id{HALF}": "bob"}, "user_id"),
        (SENDS, RULE | {"facts": {f"number{HALF}": 7}}, "facts.number"),
        ("/admin/broadcasts", {"user_ids": ["a", f"b{HALF}"], "title": "Hi"}, "user_ids.1"),
        ("/webpush/unsubscribe", {"record_id": HALF}, "record_id"),
        ("/notifications/track-click", {"token": f"a{HALF}"}, "token"),
    ],
    ids=ascii,
)
def test_any_other_string_is_refused_by_name(stack, sender, path, body, place):
    assert places(sender.post(path, body)) == [f"body.{place}"]
    assert stack.items() == []


def test_a_field_that_the_route_ignores_may_hold_a_half(ada):
    assert ada.prefer(max_per_day=7, nickname=HALF)["max_per_day"] == 7


@pytest.mark.parametrize(
    "rest",
    [
        r'"body": "", "ttl": 6\ud83c0',
        r'"body": "\u00\ud83c41"',
        r'"body": "\ud83c",',
        r'"body": "\ud83c", "facts": ' + "[" * 20_000 + "]" * 20_000,
    ],
    ids=["outside a string", "inside an escape", "trailing comma", "deep nesting"],
)
def test_a_half_makes_no_invalid_json_acceptable(sender, rest):
    response = sender.post(SENDS, data='{"user_id": "ada", "title": "Hi", ' + rest + "}")

    assert [fault["type"] for fault in ok(response, 422)["detail"]] == ["json_invalid"]
