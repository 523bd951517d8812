"""Which text a reader gets, and which way it runs."""

import re

import pytest
from tests.mail.mailbox import reader
from tests.support.callers import ok

from pushkeep.catalog.languages import best_match, direction

MATCHES = [
    ("zh-TW", ["zh-Hans", "zh-Hant"], "zh-Hant"),
    ("zh-HK", ["zh-Hans", "zh-Hant"], "zh-Hant"),
    ("zh-Hant", ["zh-CN", "zh-TW"], "zh-TW"),
    ("zh", ["zh-Hant", "zh-Hans"], "zh-Hans"),
    ("pt", ["pt-BR"], "pt-BR"),
    ("pt-BR", ["pt-pt", "pt-br"], "pt-br"),
    ("pt-AO", ["pt-BR", "pt-PT"], "pt-PT"),
    ("es-MX", ["es-ES", "es-419"], "es-419"),
    ("de-CH", ["de-AT", "de"], "de"),
    ("de", ["de-formal"], "de-formal"),
    ("no", ["nb"], "nb"),
    ("iw", ["he"], "he"),
    (" IT_it ", ["it"], "it"),
    ("it-IT-IT", ["it"], "it"),
    ("zh-TW", ["zh"], "zh"),
    ("zh-TW", ["zh-Hans"], None),
    ("uk", ["ru"], None),
    ("ca", ["es"], None),
    ("und", ["en"], None),
    ("", ["en"], None),
    ("?" * 10_000, ["en"], None),
]


def test_the_closest_form_of_the_same_language_is_chosen():
    assert [(wanted, tags, best_match(wanted, tags)) for wanted, tags, _ in MATCHES] == MATCHES


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("ההזמנה של iPhone נשלחה היום!", None, "rtl"),
        ("ההזמנה של Samsung Galaxy Watch נשלחה!", None, "rtl"),
        ("iPhone Pro Max شُحن", "ar", "rtl"),
        ("Message from عبد الرحمن محمد", None, "ltr"),
        ("محمد عبد الرحمن left", "en", "ltr"),
        ("Order 7", "ar", "ltr"),
        ("سلام", "az-Arab", "rtl"),
        ("", None, "ltr"),
    ],
)
def test_direction(text, language, expected):
    assert direction(text, language) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chosen", "stored", "from_rule", "from_sender"),
    [
        ("zh-HK", "zh-Hant", "zh-Hant", "zh-TW"),
        ("zh-CN", "zh-Hans", "zh-Hans", "zh-CN"),
        ("pt", "pt-BR", "pt-BR", "pt-br"),
        ("uk", "en", "en", "en"),
    ],
)
def test_preferences_rules_and_senders_match_alike(
    stack, ada, sender, chosen, stored, from_rule, from_sender
):
    languages = ["en", "ru", "zh-Hans", "zh-Hant", "pt-BR"]
    rule = {"title": {tag: tag for tag in languages}, "body": ""}
    stack.use_catalog({"languages": languages, "rules": {"named": rule}})
    own = {tag: tag for tag in ("ru", "zh-CN", "zh-TW", "pt-pt", "pt-br", "en")}

    assert ok(ada.patch("/preferences/me", {"lang": chosen}))["lang"] == stored
    assert sender.send(ada, rule_id="named")["title"] == from_rule
    sent = sender.send(ada, title=own)
    assert (sent["title"], sent["lang"]) == (from_sender, from_sender)


@pytest.mark.slow
def test_a_push_and_the_inbox_say_the_language_and_direction(stack, ada, sender):
    kind = {"label": {"en": "Health", "ar": "الصحة"}, "description": "", "cadence": ""}
    stack.use_catalog({"languages": ["en", "ar"], "kinds": {"health": kind | {"private": True}}})
    device = ada.subscribe(hints={"lang": "ar-EG"})

    sender.deliver(ada, title={"en": "iPhone shipped", "ar": "iPhone Pro شُحن"})
    sender.deliver(ada, title={"en": "Only in English"})
    sender.deliver(ada, title="One string", kind="health")

    pushes = [(push.json["lang"], push.json["dir"]) for push in device.pushes]
    assert pushes == [("ar", "rtl"), ("en", "ltr"), ("ar", "rtl")]
    inbox = [(each["lang"], each["dir"]) for each in reversed(ada.inbox())]
    assert inbox == [("ar", "rtl"), ("en", "ltr"), (None, "ltr")]


@pytest.mark.slow
@pytest.mark.parametrize("message_format", ["plain", "icu"])
@pytest.mark.parametrize(
    ("title", "fact", "expected"),
    [
        ("{a} נשלח!", "Samsung Galaxy Watch", "rtl"),
        ("{a} left", "عبد الرحمن محمد", "ltr"),
        ("{a}!", "שלום", "rtl"),
    ],
)
def test_a_rules_own_words_give_a_single_string_its_direction(
    stack, sender, message_format, title, fact, expected
):
    rule = {"title": title, "body": "", "batch": {"window": "5m"}}
    stack.use_catalog({"message_format": message_format, "rules": {"it": rule}})
    person = reader(stack)
    device = person.subscribe()

    first, grown = (sender.deliver(person, rule_id="it", facts={"a": fact}) for _ in range(2))

    assert first["dir"] == grown["dir"] == device.pushes[0].json["dir"] == expected
    assert re.search(r'<h1[^>]* dir="(\w+)"', stack.mail[-1]["html"])[1] == expected
