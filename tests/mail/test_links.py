"""Confirming an address, and unsubscribing it."""

import json
from urllib.parse import urlsplit

import pytest
from tests.mail.mailbox import ADDRESS, Parsed, link_in, logged, reader, refuse_mail
from tests.support.callers import ok
from tests.support.harness import at_once

from pushkeep import mailboxes
from pushkeep.keys import api

CONFIRMATION = "Confirm your email address"


def give_address(person, address=ADDRESS):
    preferences = person.prefer(email=address, channel_email=True)
    person.stack.drain()
    return preferences


def is_confirmed(person):
    return ok(person.get("/preferences/me"))["email_confirmed"]


def test_an_unconfirmed_address_gets_nothing_but_its_confirmation(stack, ada, sender):
    give_address(ada)
    report = sender.deliver(ada, kind="security")
    ok(sender.post("/admin/broadcasts", {"everyone": True, "title": "Hi", "body": ""}), 202)
    stack.advance(minutes=30)

    assert logged(report) == ("skipped", "email_unconfirmed", 0)
    assert len(ada.inbox()) == 2
    assert [(mail["to"], mail["subject"]) for mail in stack.mail] == [(ADDRESS, CONFIRMATION)]


def test_only_a_post_confirms(stack, ada, sender):
    give_address(ada)
    link = link_in(stack.mail[0], "confirm")

    page = stack.anonymous.get(link)
    assert ("form", ["method"]) in Parsed(page.text).structure
    assert not is_confirmed(ada)

    assert stack.anonymous.post(link).status_code == 200
    assert is_confirmed(ada)
    assert logged(sender.deliver(ada)) == ("accepted", None, 1)


@pytest.mark.parametrize(
    ("claims", "confirmed"),
    [
        ({"email": ADDRESS.upper(), "email_verified": True}, True),
        ({"email": ADDRESS, "email_verified": False}, False),
        ({"email": ADDRESS}, False),
        ({"email": "other@shop.example", "email_verified": True}, False),
    ],
)
def test_a_token_vouches_only_for_its_own_verified_address(stack, claims, confirmed):
    assert give_address(stack.participant(**claims))["email_confirmed"] is confirmed
    assert len(stack.mail) == (0 if confirmed else 1)


@pytest.mark.slow
def test_a_token_vouches_for_its_address_in_an_international_domain(stack):
    person = stack.participant(email="Ada@Bücher.example", email_verified=True)
    saved = give_address(person, "ada@bücher.example")

    assert (saved["email"], saved["email_confirmed"]) == ("ada@xn--bcher-kva.example", True)
    assert mailboxes.fingerprint("Ada@Bücher.example") == api.digest("address", saved["email"])


@pytest.mark.parametrize(
    ("claimed", "saved", "is_same"),
    [
        (" ADA@Shop.example", "ada@shop.example", True),
        ("ada@BÜCHER.example", "ada@xn--bcher-kva.example", True),
        ("ada@bu\u0308cher.example", "Ada@XN--bcher-kva.example", True),
        ("ada@bücher.example", "ada@bucher.example", False),
        ("ada@straße.example", "ada@strasse.example", False),
        ("\N{KELVIN SIGN}im@shop.example", "kim@shop.example", False),
        ("a.da+1@shop.example", "ada@shop.example", False),
        ("nö address", "ada@shop.example", False),
        (None, None, False),
    ],
)
def test_two_addresses_are_compared_in_one_normal_form(claimed, saved, is_same):
    assert mailboxes.is_same(claimed, saved) is is_same


def test_confirmation_can_be_turned_off(stack, ada, sender):
    stack.set(EMAIL_CONFIRMATION="false")
    give_address(ada)
    sender.deliver(ada)

    assert [mail["subject"] for mail in stack.mail] == ["Hello"]


def test_a_link_does_not_confirm_an_address_given_since(stack, ada):
    give_address(ada)
    link = link_in(stack.mail[0], "confirm")
    stack.anonymous.post(link)
    give_address(ada, "stranger@shop.example")

    assert stack.anonymous.post(link).status_code == 400
    assert not is_confirmed(ada)


def test_an_address_retyped_in_another_letter_case_stays_confirmed(stack, ada):
    give_address(ada, "Ada@shop.example")
    stack.anonymous.post(link_in(stack.mail[0], "confirm"))
    saved = give_address(ada, "ada@Shop.example")

    assert (saved["email"], saved["email_confirmed"], len(stack.mail)) == (ADDRESS, True, 1)


def test_a_confirmation_link_lasts_three_days(stack, ada):
    give_address(ada)
    link = link_in(stack.mail[0], "confirm")
    stack.skip(days=3, seconds=-5)
    assert stack.anonymous.get(link).status_code == 200
    stack.skip(10)
    assert stack.anonymous.post(link).status_code == 400


def test_an_address_set_under_an_alias_is_confirmed_for_whoever_links_it(stack, ada, admin):
    change = {"max_per_day": 3, "email": ADDRESS, "channel_email": True}
    ok(admin.put("/admin/participants/ada/preferences", change))
    stack.drain()
    ada.subscribe()

    assert stack.anonymous.post(link_in(stack.mail[0], "confirm")).status_code == 200
    assert is_confirmed(ada)


def test_saving_again_asks_again_only_after_ten_minutes(stack, ada):
    give_address(ada)
    give_address(ada)
    assert len(stack.mail) == 1
    stack.skip(minutes=10)
    ada.prefer(lang="it")
    stack.drain()
    assert len(stack.mail) == 1
    give_address(ada)
    assert stack.mail[1]["subject"] == "Conferma il tuo indirizzo email"


def test_a_mailbox_is_asked_three_times_a_day_however_it_is_spelt_and_by_whom(stack):
    def ask(name):
        return lambda: stack.participant().prefer(email=f"{name}@shop.example", channel_email=True)

    answers = at_once(*map(ask, ["ada", "ADA", "a.da", "ada+1", "ada+2", "A.d.a+3"]))
    stack.drain()
    assert len(stack.mail) == 3
    assert sum(each["confirmation_sent_at"] is not None for each in answers) == 3

    stack.skip(days=1)
    give_address(stack.participant())
    assert len(stack.mail) == 4


def test_a_participant_asks_five_times_a_day_whatever_the_address(stack, ada):
    for number in range(7):
        give_address(ada, f"stranger{number}@shop.example")

    assert len(stack.mail) == 5


def test_a_counted_request_cannot_be_passed_to_an_address_at_its_limit(stack, ada):
    for _ in range(3):
        give_address(stack.participant())
    ada.prefer(email="fresh@shop.example")
    give_address(ada)

    assert [mail["to"] for mail in stack.mail] == [ADDRESS] * 3


def test_a_confirmation_outlasts_a_lost_message_and_a_failure_of_ses(stack, ada):
    ada.prefer(email=ADDRESS)
    stack.lose_messages()
    refuse_mail(stack, "TooManyRequestsException", 429, times=2)
    stack.advance(minutes=30)

    assert [mail["subject"] for mail in stack.mail] == [CONFIRMATION]


def test_one_click_unsubscribe_acts_on_post_only_and_leaves_push_on(stack, sender):
    person = reader(stack)
    device = person.subscribe()
    sender.deliver(person)
    link = link_in(stack.mail[0], "unsubscribe")
    assert stack.mail[0]["headers"] == {
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{link}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }

    assert stack.anonymous.get(link).status_code == 200
    sender.deliver(person)
    assert len(stack.mail) == 2

    for _ in range(2):
        assert stack.anonymous.post(link, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    sender.deliver(person)
    assert (len(stack.mail), len(device.pushes)) == (2, 3)


def test_an_old_mails_link_still_unsubscribes(stack, sender):
    person = reader(stack)
    sender.deliver(person)
    stack.skip(days=800)
    stack.anonymous.post(link_in(stack.mail[0], "unsubscribe"))

    person.sign_in()
    assert ok(person.get("/preferences/me"))["channel_email"] is False


def test_a_former_address_cannot_unsubscribe_the_present_one(stack, sender):
    person = reader(stack)
    sender.deliver(person)
    give_address(person, "new@shop.example")
    stack.anonymous.post(link_in(stack.mail[0], "unsubscribe"))

    assert ok(person.get("/preferences/me"))["channel_email"] is True


def test_a_bad_token_gets_a_page_and_changes_nothing(stack, ada):
    give_address(ada)
    query = urlsplit(link_in(stack.mail[0], "confirm")).query
    before = stack.dump()

    confirm = [f"/email/confirm?{each}" for each in ("", "token=é", query[:-2], f"{query}&{query}")]
    for path in (*confirm, f"/email/unsubscribe?{query}"):
        for method in ("GET", "POST"):
            page = stack.anonymous.request(method, path)
            assert (page.status_code, page.mimetype) == (400, "text/html")
    assert stack.dump() == before


def test_export_shows_the_new_settings_and_closure_erases_them(stack, ada, sender):
    hours = {"start": "23:00", "end": "06:00"}
    ada.prefer(timezone="Europe/Rome", quiet_hours=hours)
    give_address(ada)
    link = link_in(stack.mail[0], "confirm")
    sender.send(ada, title="Later", send_at="2030-03-01T12:00:00Z")
    news = {"user_ids": ["ada"], "title": "To many", "body": ""}
    ok(sender.post("/admin/broadcasts", news), 202)
    stack.drain()
    stack.skip(minutes=10)
    ada.prefer(email=ADDRESS)  # this second confirmation is still queued at the closure

    personal = [ADDRESS, "Europe/Rome", "23:00", "Later", ada.subject]
    export = json.dumps(ok(ada.get("/account/export")))
    assert [each for each in (*personal, "To many") if each not in export] == []

    assert ok(ada.delete("/account"))["status"] == "complete"
    assert stack.anonymous.post(link).status_code == 400
    stack.drain()
    assert [each for each in personal if each in stack.dump()] == []
    assert {item["sk"] for item in stack.items() if item["pk"].startswith("p#")} == {"state"}
    assert len(stack.mail) == 1
