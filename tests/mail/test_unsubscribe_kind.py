"""The link that stops one kind of mail, and its pages."""

import re
from urllib.parse import urljoin

import pytest
from tests.mail.mailbox import ADDRESS, Parsed, link_in, reader
from tests.support.callers import ok

from pushkeep.keys import api
from pushkeep.signing import unverified_claims

KIND = {"label": "A label", "description": "", "cadence": ""}
ONE_CLICK = {"List-Unsubscribe": "One-Click"}


def mailed_link(person, kind):
    person.stack.sender().deliver(person, kind=kind)
    return link_in(person.stack.mail[-1], "unsubscribe")


def choices(person):
    preferences = ok(person.get("/preferences/me"))
    return preferences["channel_email"], preferences["kinds"]


def buttons(page, link):
    """Where each button posts, by its text."""
    forms = re.findall(r'<form method="post"(?: action="(.*?)")?.*?>(.*?)</form>', page.text)
    return {Parsed(button).text: urljoin(link, action) for action, button in forms}


@pytest.mark.parametrize("form", [ONE_CLICK, None])
def test_one_click_turns_off_only_that_kinds_mail(stack, form):
    person = reader(stack, kinds={"news": {"push": True}})
    link = mailed_link(person, "NEWS")
    assert stack.mail[0]["headers"]["List-Unsubscribe"] == f"<{link}>"

    for _ in range(2):
        assert stack.anonymous.post(link, data=form).status_code == 200

    assert choices(person) == (True, {"news": {"push": True, "email": False}})
    assert "news" in ok(person.get("/preferences/me"))["enabled_notification_kinds"]


def test_the_page_offers_one_kind_or_all_and_then_still_all(stack):
    person = reader(stack, lang="it")
    link = mailed_link(person, "orders")
    stop_one = "Non ricevere più le email «Ordini»"
    stop_all = "Non ricevere più nessuna email"

    offered = buttons(stack.anonymous.get(link), link)
    assert list(offered) == [stop_one, stop_all]
    assert choices(person) == (True, {})

    done = stack.anonymous.post(offered[stop_one])
    assert choices(person) == (True, {"orders": {"email": False}})
    assert buttons(done, link) == {stop_all: offered[stop_all]}

    assert buttons(stack.anonymous.post(offered[stop_all]), link) == {}
    assert choices(person)[0] is False


@pytest.mark.parametrize("kind", ["security", "unlisted"])
def test_a_mail_of_a_kind_that_cannot_be_refused_stops_all(stack, kind):
    person = reader(stack)
    link = mailed_link(person, kind)

    assert buttons(stack.anonymous.get(link), link) == {"Stop all emails": link}
    stack.anonymous.post(link, data=ONE_CLICK)

    assert choices(person) == (False, {})


def test_a_token_from_before_links_had_kinds_stops_all(stack):
    person = reader(stack)
    claims = unverified_claims(mailed_link(person, "news").partition("token=")[2])
    old = {name: claims[name] for name in ("ref", "address", "lang", "expires")}

    stack.anonymous.post(f"/email/unsubscribe?token={api.sign('email unsubscribe', old)}")

    assert choices(person) == (False, {})


@pytest.mark.parametrize(
    "kinds", [{}, {"news": KIND | {"editable": False}}, {"news": KIND | {"active": False}}]
)
def test_a_link_whose_kind_can_no_longer_be_refused_stops_all(stack, kinds):
    person = reader(stack)
    link = mailed_link(person, "news")
    stack.use_catalog({"kinds": kinds})

    assert buttons(stack.anonymous.get(link), link) == {"Stop all emails": link}
    stack.anonymous.post(link, data=ONE_CLICK)

    assert choices(person) == (False, {})


def test_a_link_and_its_pages_show_a_kinds_label_as_text_and_never_its_name(stack):
    label = "<b>Results</b> & {more}"
    stack.use_catalog({"kinds": {"oncology": KIND | {"label": label, "private": True}}})
    link = mailed_link(reader(stack), "oncology")
    other_link = mailed_link(reader(stack, f"other.{ADDRESS}"), "oncology")

    claims, others = (unverified_claims(each.partition("token=")[2]) for each in (link, other_link))
    pages = [stack.anonymous.request(method, link).text for method in ("GET", "POST")]

    assert "oncology" not in str([claims, pages, stack.mail])
    assert claims["kind"] != others["kind"]
    assert all(label in Parsed(page).text for page in pages)


def test_a_former_address_cannot_stop_a_kind_for_the_present_one(stack):
    person = reader(stack)
    link = mailed_link(person, "news")
    person.prefer(email="new@shop.example")

    assert stack.anonymous.post(link).status_code == 200
    assert choices(person) == (True, {})
