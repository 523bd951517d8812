"""What is said of a catalogue's messages before anyone is sent one."""

import random
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

import pytest
import yaml

from pushkeep.catalog import icu, message_checks
from pushkeep.catalog.languages import Reader
from pushkeep.catalog.loading import load
from pushkeep.errors import ConfigurationError

BROKEN = {
    "l'{item} est prêt": "the apostrophe in '{item}",
    "Order '{item}' shipped": "the apostrophe in '{item}",
    "Order '#'{item}": "the apostrophe in '{item}",
    "{n, plural, other {l'# et plus}}": "the apostrophe in '#",
    "{who, select, a {de l'} other {du}}": "the apostrophe in '}",
    "{{name}}": "single braces",
    "{order-id}": "letters, digits and _",
    "{name}}": "closes nothing",
    "Hello {name": "is not closed",
    "{n, plural, one {# item}}": "case named other",
    "{n, plural, onne {# item} other {# items}}": "onne is not a plural case",
    "{n, plurals, other {#}}": "the type plurals",
    "{sum, number, currency}": "::currency/EUR",
    "{sum, number, ::money}": "cannot write a number",
    "{n, plural, =7 {{km, number, ::usage/road}} other {}}": "cannot write a number",
    "{km, number, ::.00 rounding-mode-unnecessary}": "cannot write a number",
    "{due}, {due, date, long}": "wherever it stands",
    "{due, date, meduim}": "short, medium",
    "{n, select, 1 {one} other {{n, number}}}": "both in a select",
    "{n, number} {n, date}": "both as a number and as a date",
}
SOUND = {
    "l''{item}, l’{item}, it's": "l'x, l’x, it's",
    "'{'{item}'}' #1": "{x} #1",
    "{ item }": "x",
    "{n, plural, one {item} other {items}}": "items",
    "{n, plural, offset:1 =0 {none} one {#} other {'#'# {item}}}": "#1,041 x",
    "{n, selectordinal, two {#nd} other {#th}}": "1,042nd",
    "{n}": "1042",
    "{n, number,#,##0.00} {n, number, ::compact-short}": "1,042.00 1K",
    "{due, date,yyyy} {due, date, ::MMMd}": "2030 Jan 31",
}
FACTS = {"item": "x", "n": "1042", "due": "2030-01-31"}


@pytest.fixture
def catalog_with(tmp_path):
    def loaded(rule, **top):
        path = tmp_path / "catalog.yaml"
        content = {**top, "rules": {"it": {"title": "Hi", "body": "", **rule}}}
        path.write_text(yaml.safe_dump(content))
        return load(path)

    return loaded


@pytest.mark.parametrize(("message", "cause"), BROKEN.items())
def test_a_broken_message_stops_the_catalogue_and_is_named(catalog_with, message, cause):
    with pytest.raises(ConfigurationError, match=r"rules\.it(\.body\.it)?: ") as raised:
        catalog_with({"body": {"en": "Fine", "it": message}}, message_format="icu")

    assert cause in str(raised.value)
    assert catalog_with({"body": message}).rules["it"].body == message


def test_every_text_of_a_rule_is_checked(catalog_with):
    action = {"id": "see", "label": "l'{item}", "url": "/"}
    for place, rule in {
        "title": {"title": "l'{item}"},
        "actions.0.label": {"actions": [action]},
        "batch.body": {"batch": {"window": "5m", "body": "l'{item}"}},
    }.items():
        with pytest.raises(ConfigurationError, match=f"rules.it.{place}: the apostrophe"):
            catalog_with(rule, message_format="icu")


@pytest.mark.parametrize(("message", "shown"), SOUND.items())
def test_a_sound_message_passes(message, shown):
    assert list(message_checks.message_faults(message)) == []
    assert icu.fill(message, FACTS, Reader("en")) == shown


def test_a_stored_message_opens_even_if_icu_cannot_apply_its_style():
    assert icu.fill("{n, number, ::usage/road} left", FACTS, Reader("de")) == "1.042 left"


def test_a_message_that_passes_shows_every_fact_that_icu_would():
    """ICU shows a fact that it was not given as {name}, so a fact that our scan missed is seen."""
    pieces = ["{a}", "{b}", "'", "''", "'{'", "'}'", "'#'", "#", "{", "}", " x ", "}}", "|"]
    pieces += ["{n, plural, other {", "{s, select, other {", "} two {"]
    chance = random.Random(13)
    passed = 0
    for _ in range(4000):
        message = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        if not any(message_checks.message_faults(message)):
            passed += 1
            shown = icu.fill(
                message, {"a": "A", "b": "B", "n": "5", "s": "S", "x": "X"}, Reader("en")
            )
            assert not any(left in shown for left in ("{a}", "{b}", "plural", "select")), message
    assert passed > 300


@pytest.mark.slow
def test_icu_knows_every_zone_that_a_person_can_have():
    moment = datetime(2024, 1, 15, 12, tzinfo=UTC)
    zones = available_timezones() - {"localtime"}

    def hour(zone):
        return icu.fill("{at, time,HH:mm}", {"at": moment.isoformat()}, Reader("en", zone))

    assert [z for z in zones if hour(z) != f"{moment.astimezone(ZoneInfo(z)):%H:%M}"] == []


def test_plain_texts_that_look_like_another_format_are_warned_of(catalog_with):
    rule = {
        "title": {"en": "Hi {{name}}", "it": "Ciao {{ name }}", "es": "Hola {name} {:-)}"},
        "body": "{n, plural, one {# item} other {# items}}",
        "url": "/orders/{{id}}",
    }

    assert sorted(message_checks.warnings(catalog_with(rule))) == [
        "rules.it.body: {n, plural, …} reaches readers as typed; "
        "it needs message_format: icu at the top of the file",
        "rules.it.title.en: {{name}} reaches readers with braces; write {name}",
        "rules.it.title.it: {{ name }} reaches readers with braces; write {name}",
        "rules.it.url: {{id}} reaches readers with braces; write {id}",
    ]
    in_icu = catalog_with({"body": rule["body"]}, message_format="icu")
    assert list(message_checks.warnings(in_icu)) == []
