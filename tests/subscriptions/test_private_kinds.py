"""A private kind's text stays in the inbox, behind the site's login."""

import pytest
from tests.support.callers import ok

WORDS = {"title": "Secret title", "body": "Secret body", "url": "/secret"}


def catalogue(private):
    kind = {"label": "Health", "description": "Results", "cadence": "Rarely", "private": private}
    return {"default_language": "en", "kinds": {"health": kind}}


def test_the_push_has_the_kinds_label_and_a_link_to_the_inbox(stack, ada, sender):
    stack.set(INBOX_URL="/me/messages")
    device = ada.subscribe()
    ada.prefer(lang="it")
    id = sender.deliver(ada, rule_id="new_sign_in", facts={"place": "Torino"})["id"]

    (push,) = device.pushes
    assert (push.json["title"], push.json["body"]) == ("Sicurezza", "")
    assert push.json["data"]["url"] == f"/me/messages?notification={id}"
    assert b"Torino" not in push.plaintext
    assert "Torino" in ok(ada.get(f"/notifications/{id}"))["body"]


def test_no_retry_broadcast_header_or_email_carries_the_text(stack, sender):
    address = "ada@shop.example"
    ada = stack.participant(email=address, email_verified=True)
    ada.prefer(channel_email=True, email=address)
    device = ada.subscribe()
    device.answer(503)
    words = {"kind": "security", "collapse_key": "secret", **WORDS}
    other_key = {"collapse_key": "another secret"}
    sender.send(ada, **words)
    ok(sender.post("/admin/broadcasts", {"everyone": True, **words, **other_key}), 202)
    stack.advance(60)

    assert (len(device.pushes), len(stack.mail)) == (2, 2)
    left = [(push.headers, push.plaintext) for push in device.attempts], stack.mail
    assert "secret" not in str(left).lower()


@pytest.mark.parametrize("private_when_accepted", [True, False])
def test_a_kind_is_private_if_it_was_when_accepted_or_is_now(
    stack, ada, sender, private_when_accepted
):
    stack.use_catalog(catalogue(private_when_accepted))
    device = ada.subscribe()
    sender.send(ada, kind="health", **WORDS)
    stack.use_catalog(catalogue(not private_when_accepted))
    stack.drain()
    assert (device.pushes[0].json["title"], device.pushes[0].json["body"]) == ("Health", "")
