"""Failing an exact match, case and outer spaces do not make another kind."""

import pytest
from tests.support.callers import ok

from pushkeep.catalog.models import Catalog
from pushkeep.participants.preferences import Preferences

KIND = {"label": "A kind", "description": "", "cadence": ""}
CATALOG = {
    "kinds": {
        "news": KIND,
        "security": KIND | {"private": True, "editable": False},
        "Offers": KIND,
        "it": KIND,
        "IT": KIND | {"private": True},
    },
    "purposes": {"newsletter": {"kinds": ["news"]}},
}
ROUTES = [
    ("/admin/notifications", {"user_id": "ada"}),
    ("/admin/broadcasts", {"user_ids": ["ada"]}),
]
TEXT = {"title": "New sign-in", "body": "From Rome"}


def faults(response):
    return [(each["loc"], each["type"]) for each in ok(response, 422)["detail"]]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("news", "news"),
        ("News", "news"),
        (" NEWS\xa0", "news"),
        ("offers", "Offers"),
        ("it", "it"),
        ("IT", "IT"),
        ("It", None),
        ("ne ws", None),
        ("", None),
        (None, None),
    ],
)
def test_a_name_finds_the_catalogues_own_spelling(name, kind):
    assert Catalog.model_validate(CATALOG).kind_named(name) == kind


def test_every_rule_about_a_kind_ignores_its_case():
    catalog = Catalog.model_validate(CATALOG)

    assert catalog.is_private("Security ")
    assert catalog.is_mandatory("Security ")
    assert catalog.covers("newsletter", "News")
    assert Preferences(refused_kinds=["news"]).refuses("News", catalog)
    assert Preferences(refused_kinds=["NEWS"]).refuses("news", catalog)
    assert not Preferences(refused_kinds=["it"]).refuses("IT", catalog)
    assert not Preferences(refused_kinds=["gone"]).refuses("unlisted", catalog)


def test_an_ambiguous_name_is_private_if_either_kind_is():
    catalog = Catalog.model_validate(CATALOG)

    assert [catalog.is_private(name) for name in ("it", "IT", "It")] == [False, True, True]


@pytest.mark.parametrize(("path", "audience"), ROUTES)
def test_another_spelling_is_private_and_refusable_too(stack, ada, sender, path, audience):
    device = ada.subscribe()
    ada.prefer(enabled_notification_kinds=["orders"])

    for kind in ("Security", " News "):
        ok(sender.post(path, audience | TEXT | {"kind": kind}), 202)
    stack.drain()

    assert [(push.json["title"], push.json["body"]) for push in device.pushes] == [("Security", "")]
    statuses = {each["kind"]: each["status"] for each in ada.inbox()}
    assert statuses == {"security": "sent", "news": "suppressed"}


def test_a_notification_already_stored_with_another_spelling_follows_its_kind(stack, ada, sender):
    device = ada.subscribe()
    ada.prefer(enabled_notification_kinds=[])
    stack.use_catalog({"kinds": {}})
    stored = [sender.send(ada, kind=kind, **TEXT) for kind in ("Security", "News")]
    assert [each["kind"] for each in stored] == ["Security", "News"]
    stack.use_catalog(CATALOG)

    stack.drain()

    assert [sender.report(each)["status"] for each in stored] == ["sent", "suppressed"]
    assert [push.json["body"] for push in device.pushes] == [""]


@pytest.mark.parametrize(("path", "audience"), ROUTES)
def test_an_ambiguous_kind_is_refused_and_an_unlisted_one_only_when_strict(
    stack, sender, path, audience
):
    def send(kind):
        return sender.post(path, audience | TEXT | {"kind": kind})

    stack.use_catalog(CATALOG)
    assert faults(send("It")) == [(["body", "kind"], "ambiguous_kind")]
    assert send("unlisted").status_code == 202

    stack.use_catalog(CATALOG | {"strict_kinds": True})
    assert faults(send("unlisted")) == [(["body", "kind"], "unknown_kind")]
    assert [send(kind).status_code for kind in ("News", None)] == [202, 202]


def test_a_repeat_finds_the_first_although_kinds_have_become_strict(stack, sender):
    first = sender.send("ada", key="k", kind="unlisted", **TEXT)
    stack.use_catalog({"strict_kinds": True})
    body = {"user_id": "ada", "kind": "unlisted", **TEXT}

    assert ok(sender.post("/admin/notifications", body, headers={"Idempotency-Key": "k"})) == first


def test_preferences_match_kinds_the_same_way_and_ignore_unlisted_ones(stack, ada):
    stack.use_catalog(CATALOG | {"strict_kinds": True})

    stored = ada.prefer(enabled_notification_kinds=["News ", "offers", "IT", "unlisted"])
    ambiguous = ada.put("/preferences/me", {"max_per_day": 3, "enabled_notification_kinds": ["It"]})

    assert stored["enabled_notification_kinds"] == ["news", "security", "Offers", "IT"]
    assert faults(ambiguous) == [(["body", "enabled_notification_kinds"], "ambiguous_kind")]


def test_a_refusal_outlasts_a_change_of_case_in_the_catalogue_and_can_be_lifted(stack, ada):
    ada.prefer(enabled_notification_kinds=[])
    stack.use_catalog({"kinds": {"News": KIND}})

    assert ok(ada.get("/preferences/me"))["enabled_notification_kinds"] == []
    assert ada.prefer(enabled_notification_kinds=["News"])["enabled_notification_kinds"] == ["News"]
