"""What an email says, and that a sender's text stays text in it."""

from email import message_from_string, policy

import pytest
from tests.mail.mailbox import ADDRESS, Parsed, link_in, reader


def as_received(mail):
    """Parsed as a mail program would, if the subject were pasted into the message unguarded."""
    return message_from_string(f"Subject: {mail['subject']}\r\n\r\n", policy=policy.default)


def test_both_parts_are_in_the_readers_language(stack, sender):
    sender.deliver(reader(stack, lang="it"), rule_id="order_shipped", facts={"number": 7})

    (mail,) = stack.mail
    html = Parsed(mail["html"])
    assert (mail["to"], mail["subject"]) == (ADDRESS, "Ordine 7 spedito")
    for part in (mail["text"], html.text):
        assert "È in viaggio." in part
        assert "Non ricevere più queste email" in part
    assert f"Apri: {stack.url}/orders/7\n" in mail["text"]
    assert html.links == [f"{stack.url}/orders/7", link_in(mail, "unsubscribe")]
    assert html.language == ("it", "ltr")


def test_a_title_injects_no_header(stack, sender):
    person = reader(stack, max_per_day=10)
    for line_break in ["\r\n", "\n", "\r", "\x0b", "\x0c", "\x1e", "\x85", "\u2028", "\x00"]:
        sender.deliver(person, title=f"Hi{line_break}Bcc: eve@shop.example")
        assert stack.mail.pop()["subject"] == "Hi Bcc: eve@shop.example"


def test_a_title_that_looks_like_an_encoded_word_is_not_decoded(stack, sender):
    title = "=?utf-8?q?Hi=0D=0ABcc:_eve@shop.example?="
    sender.deliver(reader(stack), title=title)

    assert as_received(stack.mail[0])["Subject"].replace("\u200b", "") == title


def test_markup_in_a_title_body_or_link_stays_text(stack, sender):
    person = reader(stack)
    title, body = "</title><script>alert(1)</script>", '<img src=x onerror="alert(1)"> &amp;'
    sender.deliver(person)
    sender.deliver(person, title=title, body=body, url='/a"onclick="alert(1)"> <b>')

    plain, marked = (Parsed(mail["html"]) for mail in stack.mail)
    assert marked.structure == plain.structure
    assert title + body in marked.text
    assert marked.links[0] == f'{stack.url}/a"onclick="alert(1)">%20<b>'
    assert stack.mail[1]["text"].startswith(f"{title}\n\n{body}\n")


def test_a_private_kind_carries_only_its_label_and_a_link(stack, sender):
    sent = sender.deliver(reader(stack), rule_id="new_sign_in", facts={"place": "Girona"})

    (mail,) = stack.mail
    assert mail["subject"] == "Security"
    assert "You have a new notification." in mail["text"]
    assert Parsed(mail["html"]).links[0] == f"{stack.url}/inbox?notification={sent['id']}"
    for secret in ("Girona", "sign-in", "/account/security"):
        assert secret not in str(mail)


def test_a_language_without_built_in_words_gets_english_around_its_own_text(stack, sender):
    stack.use_catalog({"languages": ["en", "he"]})
    sender.deliver(reader(stack, lang="he"), title={"en": "Hello", "he": "שלום"})

    assert stack.mail[0]["subject"] == "שלום"
    assert "Stop these emails" in stack.mail[0]["text"]
    html = Parsed(stack.mail[0]["html"])
    assert (html.language, html.language_of("שלום")) == (("en", "ltr"), ("he", "rtl"))


@pytest.mark.parametrize("name", ["", "Shop", "Shop, Inc.", "Caffè Roma"])
def test_the_senders_display_name_reaches_ses_as_one_ascii_mailbox(stack, sender, name):
    stack.set(EMAIL_SENDER=f"{name} <hello@shop.example>" if name else "hello@shop.example")
    sender.deliver(reader(stack))

    header = stack.mail[0]["from"]
    (mailbox,) = message_from_string(f"From: {header}\n\n", policy=policy.default)["From"].addresses
    assert header.isascii()
    assert (mailbox.display_name, mailbox.addr_spec) == (name, "hello@shop.example")
