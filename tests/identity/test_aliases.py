"""A participant answers to a subject and an alias, and nobody gains by choosing a name."""

import pytest
from tests.support.callers import ok, refusal
from tests.support.harness import at_once


def titles(participant):
    return [each["title"] for each in participant.inbox()]


def pushed(device):
    return [push.json["title"] for push in device.pushes]


def test_what_is_sent_to_an_alias_is_its_holders_before_any_link(ada, sender):
    sent = sender.send("ada")

    assert ok(ada.put(f"/notifications/{sent['id']}"))["user_id"] == "ada"
    assert ada.delete(f"/notifications/{sent['id']}").status_code == 204


def test_one_record_answers_to_both_names_and_one_unsubscribe_stops_both(ada, sender):
    device = ada.subscribe()
    sender.deliver(ada, title="by subject")
    sender.deliver("ada", title="by alias")

    ada.unsubscribe(device)
    sender.deliver(ada)
    sender.deliver("ada")

    assert pushed(device) == ["by subject", "by alias"]
    assert len(ada.records()) == 1
    assert [each["user_id"] for each in ada.inbox()] == ["ada", ada.subject] * 2


def test_a_preference_write_links_the_alias_to_language_and_refusals(ada, sender):
    ada.prefer(lang="it", enabled_notification_kinds=[])

    report = sender.deliver("ada", rule_id="order_shipped", facts={"number": 1})

    assert report["title"] == "Ordine 1 spedito"
    assert report["deliveries"][0]["reason"] == "kind_disabled"


def test_a_send_still_queued_when_the_alias_is_linked_is_pushed(stack, ada, sender):
    sender.send("ada", title="Welcome")
    device = ada.subscribe()

    stack.drain()

    assert pushed(device) == ["Welcome"]


def test_the_newest_link_wins_and_the_past_stays_with_the_earlier_holder(stack, ada, sender):
    before_link = sender.deliver("ada", title="before any link")
    hers = ada.subscribe()
    while_linked = sender.send("ada", title="while hers")
    successor = stack.participant(alias="ada")
    theirs = successor.subscribe()

    sender.deliver("ada", title="after")

    assert (pushed(hers), pushed(theirs)) == (["while hers"], ["after"])
    assert titles(successor) == ["after"]
    for each in (before_link, while_linked):
        assert refusal(successor.get(f"/notifications/{each['id']}")) == (404, "not_found")
    assert titles(ada) == ["while hers", "before any link"]


def test_a_renamed_participant_keeps_what_came_under_each_name(ada, sender):
    old = sender.send("ada", title="old")
    ada.prefer(lang="it")
    sender.send("countess", title="new")

    ada.sign_in(preferred_username="countess")
    ada.prefer()

    assert titles(ada) == ["new", "old"]
    ok(ada.put(f"/notifications/{old['id']}"))


def test_a_later_holder_of_a_name_does_not_get_its_preferences(stack, ada, admin):
    ok(admin.put("/admin/participants/ada/preferences", {"max_per_day": 9, "email": "a@b.example"}))
    ada.sign_in(preferred_username=None)
    ada.prefer(max_per_day=2)
    ada.sign_in()
    ada.subscribe()

    stored = stack.participant(alias="ada").prefer()

    assert (stored["max_per_day"], stored["email"]) == (3, None)


def test_of_two_who_link_a_name_at_once_only_one_gets_its_past(stack, sender):
    sender.send("shared", title="earlier")
    rivals = [stack.participant(alias="shared") for _ in range(2)]

    at_once(*(each.subscribe for each in rivals))

    assert sorted(map(titles, rivals)) == [[], ["earlier"]]


@pytest.mark.parametrize(
    "subject",
    ["5b0e7c1a-9d3f-4e62-8a41-0c7d2f6b9e13", "5B0E7C1A-9D3F-4E62-8A41-0C7D2F6B9E13", "auth0|7"],
)
def test_a_username_shaped_like_a_subject_is_ignored(stack, sender, subject):
    earlier = sender.send(subject)
    namesake = stack.participant(alias=subject)
    device = namesake.subscribe()

    sender.deliver(subject)

    assert (namesake.inbox(), device.attempts) == ([], [])
    assert refusal(namesake.get(f"/notifications/{earlier['id']}")) == (404, "not_found")
    assert len(stack.participant(subject).inbox()) == 2


def test_a_username_known_as_a_subject_sees_and_receives_nothing_of_theirs(stack, sender):
    owner = stack.participant("1042")
    namesake = stack.participant(alias="1042")
    owner.prefer(lang="it")
    owners_device = owner.subscribe()
    device = namesake.subscribe()
    assert namesake.prefer(max_per_day=1)["lang"] == "en"

    sent = sender.deliver("1042")

    assert (namesake.inbox(), device.attempts, len(owners_device.pushes)) == ([], [], 1)
    assert ok(namesake.get("/notifications/unread-count"))["count"] == 0
    assert refusal(namesake.delete(f"/notifications/{sent['id']}")) == (404, "not_found")
    ok(namesake.post("/notifications/read-all"))
    assert owner.inbox()[0]["read_at"] is None
    assert ok(owner.get("/preferences/me"))["max_per_day"] == 3


def test_a_subject_takes_its_identifier_back_from_whoever_used_it_as_a_name(stack, sender):
    earlier = sender.deliver("1042", title="earlier")
    owner = stack.participant("1042")
    namesake = stack.participant(alias="1042")
    device = namesake.subscribe()

    owner.subscribe()
    namesake.subscribe(device)
    sender.deliver("1042", title="later")

    assert titles(owner) == ["later", "earlier"]
    assert (namesake.inbox(), device.attempts) == ([], [])
    assert refusal(namesake.get(f"/notifications/{earlier['id']}")) == (404, "not_found")


@pytest.mark.parametrize("settings", [{"ALIAS_CLAIM": "none"}, {"SUBJECT_PATTERN": "[a-z]{3}"}])
def test_settings_can_rule_an_alias_out(stack, ada, sender, settings):
    stack.set(**settings)
    device = ada.subscribe()

    sender.deliver("ada")

    assert (ada.inbox(), device.attempts) == ([], [])


@pytest.mark.parametrize("alias", [7, ["ada"], "", "a" * 300])
def test_a_token_with_an_unusable_alias_still_works_by_its_subject(stack, sender, alias):
    participant = stack.participant(alias=alias)
    device = participant.subscribe()

    sender.deliver(participant)

    assert len(device.pushes) == 1


def test_names_are_matched_exactly_whatever_they_contain(stack, sender):
    names = ["zoë", "Zoë", "zoë#note", "zoë/1", "zoë@shop.example"]
    for name in names:
        sender.send(name, title=name)

    assert [titles(stack.participant(alias=name)) for name in names] == [[name] for name in names]
