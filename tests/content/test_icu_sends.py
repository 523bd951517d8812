"""Rules with ICU messages, from the send to the reader."""

import pytest
from tests.account.traces import broadcast, in_days
from tests.cost.test_shortcuts import run_python
from tests.support.callers import ok

from pushkeep.errors import ConfigurationError

pytestmark = pytest.mark.slow

ITEMS = {
    "en": "{n, plural, one {# item} other {# items}} in order {number}",
    "ru": "{n, plural, one {# товар} few {# товара} other {# товаров}} в заказе {number}",
    "ar": "{n, plural, one {منتج} two {منتجان} few {# منتجات} other {# منتج}} في {number}",
}
COMMENTS = {
    "en": "{count, plural, one {# comment} other {# comments}}",
    "ru": "{count, plural, one {# отзыв} few {# отзыва} other {# отзывов}}",
}
RULES = {
    "invoice": {
        "title": "{due, date, long}: {sum, number, ::currency/EUR}",
        "body": "{at, time, short}",
    },
    "items": {"title": ITEMS, "body": "", "url": "/orders/{number}"},
    "english": {"title": "{n, plural, one {# item} other {# items}}", "body": ""},
    "gift": {"title": "{is_gift, select, true {For {name}} other {}}", "body": "{name}"},
    "comment": {
        "title": "{who}",
        "body": "",
        "batch": {"window": "10m", "title": COMMENTS, "body": "{who}, {at, time, short}"},
    },
}
LANGUAGES = ["en", "de", "ja", "pt-BR", "ru", "ar"]
CATALOG = {"message_format": "icu", "languages": LANGUAGES, "rules": RULES}
AT = "2027-01-02T23:30:00Z"
INVOICE = {"rule_id": "invoice", "facts": {"due": AT, "sum": 1234.5, "at": AT}}


@pytest.fixture(autouse=True)
def _catalog(stack):
    stack.use_catalog(CATALOG)


def reader(stack, lang, timezone="UTC"):
    person = stack.participant()
    person.prefer(lang=lang, timezone=timezone)
    return person


def words(notification):
    """With plain spaces for the unbreakable ones that ICU uses."""
    return tuple(" ".join(notification[name].split()) for name in ("title", "body"))


def refused(sender, rule_id, **facts):
    body = {"user_id": "ada", "rule_id": rule_id, "facts": facts}
    answer = ok(sender.post("/admin/notifications", body), 422)
    return {fault["loc"][-1]: fault["msg"] for fault in answer["detail"]}


def test_each_reader_of_a_broadcast_gets_their_own_language_and_zone(stack, sender):
    expected = {
        ("de", "Europe/Berlin"): ("3. Januar 2027: 1.234,50 €", "00:30"),
        ("ja", "Asia/Tokyo"): ("2027年1月3日: €1,234.50", "8:30"),
        ("pt", "America/Sao_Paulo"): ("2 de janeiro de 2027: € 1.234,50", "20:30"),
        ("en", "UTC"): ("January 2, 2027: €1,234.50", "11:30 PM"),
    }
    people = {locale: reader(stack, *locale) for locale in expected}

    broadcast(sender, everyone=True, title=None, body=None, **INVOICE)
    stack.drain()

    assert {locale: words(person.inbox()[0]) for locale, person in people.items()} == expected


def test_a_hint_brings_its_regions_conventions(stack, ada, sender):
    device = ada.subscribe(hints={"lang": "en-GB", "timezone": "Europe/London"})

    sender.deliver(ada, **INVOICE)

    british = ("2 January 2027: €1,234.50", "23:30")
    assert words(device.pushes[0].json) == british
    ada.prefer(lang="en")
    assert words(sender.send(ada, **INVOICE)) == british
    ada.prefer(lang="de")
    assert sender.send(ada, **INVOICE)["title"].startswith("2. Januar")
    stack.use_catalog(CATALOG | {"languages": [*LANGUAGES, "en-GB"]})
    ada.prefer(lang="en")
    assert sender.send(ada, **INVOICE)["title"].startswith("January 2")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_day_is_the_same_day_in_every_zone(stack, sender, zone):
    facts = INVOICE["facts"] | {"due": "2027-01-02"}

    sent = sender.send(reader(stack, "en", zone), rule_id="invoice", facts=facts)

    assert sent["title"].startswith("January 2, 2027")


def test_plurals_follow_the_language_of_the_text_and_an_id_is_not_grouped(stack, sender):
    def title(lang, n, rule_id="items"):
        facts = {"n": n, "number": 1042}
        return sender.send(reader(stack, lang), rule_id=rule_id, facts=facts)["title"]

    assert title("ru", 21) == "21 товар в заказе 1042"
    assert title("ru", 3) == "3 товара в заказе 1042"
    assert title("ar", 2) == "منتجان في 1042"
    assert title("ja", 1) == "1 item in order 1042"
    assert title("ja", 1, "english") == "1 item"
    stack.set(DEFAULT_LANG="ru")
    assert title("ja", 21, "english") == "21 items"


def test_a_fact_of_the_wrong_type_is_named(sender):
    assert refused(sender, "items", n="3", number=1) == {"n": "must be a number, without quotes"}
    assert refused(sender, "items", n=True).keys() == {"n", "number"}
    assert refused(sender, "items", n=1e300, number=1).keys() == {"n"}
    for wrong in ("tomorrow", "2027-01-02T10:00:00", "2027-02-30", 1798884000):
        assert refused(sender, "invoice", due=wrong, sum=1, at=AT).keys() == {"due"}
    assert refused(sender, "invoice", due=AT, sum=1, at="2027-01-02").keys() == {"at"}
    assert refused(sender, "comment", who="Bo", at="noon").keys() == {"at"}
    assert "the title is blank" in refused(sender, "gift", is_gift=False, name="Bo")["facts"]


def test_facts_and_a_senders_own_words_stay_text(ada, sender):
    text = "l'{name} # {n, plural, other {x}} ''"
    actions = [{"id": "see", "label": text, "url": "/"}]

    by_rule = sender.send(
        ada, rule_id="gift", facts={"is_gift": True, "name": text}, actions=actions
    )
    direct = sender.send(ada, title=text)

    assert by_rule["title"] == f"For {text}"
    assert by_rule["actions"][0]["label"] == direct["title"] == text


@pytest.mark.parametrize("message_format", ["plain", "icu"])
def test_what_facts_make_too_long_is_cut(stack, ada, sender, message_format):
    rule = {"title": "x{a}", "body": "x{a}", "batch": {"window": "5m", "title": "{count} {a}"}}
    stack.use_catalog({"message_format": message_format, "rules": {"it": rule}})

    first, grown = (sender.send(ada, rule_id="it", facts={"a": "y" * 9000}) for _ in range(2))

    assert first["title"] == "x" + "y" * 198 + "…"
    assert grown["title"] == "2 " + "y" * 197 + "…"
    assert first["body"] == grown["body"] == "x" + "y" * 3998 + "…"


def test_a_scheduled_send_is_written_for_the_reader_as_they_are_when_it_is_due(stack, ada, sender):
    device = ada.subscribe()
    sender.send(ada, send_at=in_days(stack, 1), **INVOICE)
    exported = ok(ada.get("/account/export"))["items"]
    assert [
        each["data"]["wording"]["facts"]["sum"] for each in exported if "wording" in each["data"]
    ]
    ada.prefer(lang="de", timezone="Europe/Berlin")

    stack.advance(days=1, seconds=5)

    ada.sign_in()
    expected = ("3. Januar 2027: 1.234,50 €", "00:30")
    assert words(device.pushes[0].json) == words(ada.inbox()[0]) == expected
    assert AT not in stack.dump()


def test_a_batch_counts_in_its_readers_language_whatever_the_catalogue_becomes(stack, sender):
    person = reader(stack, "ru", "Europe/Moscow")
    event = {"rule_id": "comment", "facts": {"who": "Бо", "at": AT}}

    shown = [words(sender.send(person, **event)) for _ in range(5)]
    stack.use_catalog({})

    assert shown[1] == ("2 отзыва", "Бо, 02:30")
    assert words(person.inbox()[0]) == ("5 отзывов", "Бо, 02:30")


def test_only_the_functions_that_accept_sends_check_the_messages(stack):
    stack.use_catalog(CATALOG | {"rules": {"it": {"title": "l'{item}", "body": ""}}})

    stack.functions.start("GetPreferences")
    for function in ("Send", "CreateBroadcast"):
        with pytest.raises(ConfigurationError, match=r"rules\.it\.title: the apostrophe"):
            stack.functions.start(function)


def test_a_function_that_formats_nothing_starts_without_icu(stack):
    code = """
import json, sys, inbox.list, preferences.get, webpush.subscribe, workers.deliver
before = "icu4py" in sys.modules
import admin.send
print(json.dumps([before, "icu4py" in sys.modules]))
"""

    assert run_python(code, stack.environment) == [False, True]
