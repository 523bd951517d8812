"""A browser's language and zone stand in for a choice, and never become one."""

import pytest
from tests.account.traces import broadcast
from tests.support.callers import ok

pytestmark = pytest.mark.slow

ME = "/preferences/me"
TITLES = {"en": "Hello", "it": "Ciao", "es": "Hola"}
ROME = {"lang": "it-IT", "timezone": "Europe/Rome"}
MEXICO = {"lang": "es-MX", "timezone": "America/Mexico_City"}
NIGHT = {"start": "22:00", "end": "07:00"}


def in_force(person):
    preferences = ok(person.get(ME))
    return preferences["lang"], preferences["timezone"]


def visit(person, device, hints):
    seen = {"permission": "granted", "subscription": device.subscription, "hints": hints}
    return ok(person.post("/webpush/reconcile", seen))


def test_hints_apply_everywhere_and_make_no_preferences(stack, ada, sender):
    device = ada.subscribe(hints=ROME)

    sender.deliver(ada, title=TITLES)
    broadcast(sender, everyone=True, title=TITLES)
    stack.drain()

    assert [push.json["title"] for push in device.pushes] == ["Ciao", "Ciao"]
    assert in_force(ada) == ("it", "Europe/Rome")
    assert ok(ada.get("/preferences/catalog"))[0]["label"] == "Ordini"
    assert not any("preferences" in item for item in stack.items())
    exported = {each["type"]: each["data"] for each in ok(ada.get("/account/export"))["items"]}
    assert "preferences" not in exported
    assert exported["browser_hints"].items() >= ROME.items()


def test_saving_something_else_does_not_make_choices_of_them(ada):
    device = ada.subscribe(hints=ROME)
    assert ok(ada.patch(ME, {"max_per_day": 9}))["lang"] == "it"

    visit(ada, device, MEXICO)

    assert in_force(ada) == ("es", "America/Mexico_City")


def test_a_zone_that_is_only_written_back_stays_a_hint_and_another_is_a_choice(ada):
    device = ada.subscribe(hints=ROME)
    ok(ada.put(ME, ok(ada.get(ME))))
    visit(ada, device, MEXICO)
    read = ok(ada.get(ME))
    assert read["timezone"] == "America/Mexico_City"

    ok(ada.put(ME, read | {"timezone": "Asia/Tokyo"}))

    visit(ada, device, ROME)
    assert in_force(ada) == ("it", "Asia/Tokyo")


def test_a_choice_wins_even_if_it_is_the_default_until_it_is_taken_back(ada, sender):
    ok(ada.patch(ME, {"lang": "en", "timezone": "UTC"}))
    ada.subscribe(hints=ROME)
    assert in_force(ada) == ("en", "UTC")
    assert sender.send(ada, title=TITLES)["title"] == "Hello"

    ok(ada.patch(ME, {"lang": None, "timezone": None}))

    assert in_force(ada) == ("it", "Europe/Rome")


@pytest.mark.parametrize("times", [{"quiet_hours": NIGHT}, {"email_digest": "daily"}])
@pytest.mark.parametrize(("first", "zone"), [(None, "UTC"), (ROME, "Europe/Rome")])
def test_times_of_day_stay_in_the_zone_in_which_they_were_set(ada, times, first, zone):
    device = ada.subscribe(hints=first)
    ok(ada.patch(ME, times))

    visit(ada, device, MEXICO)
    assert in_force(ada) == ("es", zone)
    ok(ada.patch(ME, {"max_per_day": 9, "quiet_hours": {"start": "23:00", "end": "06:00"}}))
    assert in_force(ada) == ("es", zone)


@pytest.mark.parametrize(("first", "zone"), [(None, "UTC"), (ROME, "Europe/Rome")])
def test_a_repeated_null_zone_moves_no_quiet_hours_and_pins_nothing_once_they_are_off(
    ada, first, zone
):
    device = ada.subscribe(hints=first)
    ada.prefer(timezone=None, quiet_hours=NIGHT)
    visit(ada, device, MEXICO)

    again = ada.prefer(timezone=None, quiet_hours=NIGHT)

    assert (again["timezone"], again["timezone_chosen"]) == (zone, False)
    assert ada.prefer(quiet_hours=None)["timezone"] == "America/Mexico_City"
    assert ada.prefer(timezone="UTC", quiet_hours=NIGHT)["timezone_chosen"]
    assert ada.prefer(quiet_hours=None)["timezone"] == "UTC"


def test_a_new_hint_does_not_release_what_quiet_hours_hold(stack, ada, sender):
    device = ada.subscribe()
    ok(ada.patch(ME, {"quiet_hours": {"start": "11:00", "end": "13:00"}}))
    visit(ada, device, MEXICO)

    sender.deliver(ada)
    assert device.pushes == []
    stack.advance(minutes=61)
    assert len(device.pushes) == 1


@pytest.mark.parametrize(
    "hints",
    [
        {"lang": "en-US@posix", "timezone": "Etc/Unknown"},
        {"lang": "", "timezone": "localtime"},
        {"lang": "it" + "-abcde" * 20, "timezone": "../UTC"},
        {"lang": "ja", "timezone": "Europe"},
    ],
)
def test_an_odd_or_unsupported_hint_costs_nothing(ada, sender, hints):
    device = ada.subscribe(hints=hints)

    sender.deliver(ada, title=TITLES)

    assert in_force(ada) == ("en", "UTC")
    assert device.pushes[0].json["title"] == "Hello"


def test_a_browser_without_consent_leaves_no_hint(stack, ada):
    visit(ada, stack.device(), ROME)

    assert stack.items() == []


def test_hints_lapse_a_year_after_they_were_last_given(stack, ada):
    device = ada.subscribe(hints=ROME)
    stack.skip(days=30)
    ada.sign_in()
    visit(ada, device, ROME)

    stack.skip(days=364)
    ada.sign_in()
    assert in_force(ada) == ("it", "Europe/Rome")
    stack.skip(days=2)
    ada.sign_in()
    assert in_force(ada) == ("en", "UTC")
    ok(ada.patch(ME, {"max_per_day": 9}))
    assert "Europe/Rome" not in stack.dump()
