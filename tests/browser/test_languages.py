"""Loading a language, right to left, and the browser's hints, in Chromium."""

import json

import pytest
import yaml
from playwright.sync_api import expect
from tests.browser.chromium import kind_switch, open_inbox

from pushkeep_cli.local.push.device import Device
from pushkeep_cli.project import ROOT

# Where a word is drawn, from the left, in the element's last piece of text.
LEFT_OF = """(element, word) => {
    const range = new Range(), text = element.lastChild, start = text.data.indexOf(word);
    range.setStart(text, start), range.setEnd(text, start + word.length);
    return range.getBoundingClientRect().left;
}"""

# Chromium cannot subscribe without Google's push service.
SUBSCRIBE_AS = """(json) => {
    let current = null;
    PushManager.prototype.getSubscription = async () => current;
    PushManager.prototype.subscribe = async () => (current = {...json, options: {}});
}"""


@pytest.fixture(scope="module", autouse=True)
def _more_languages(stack, tmp_path_factory):
    catalog = yaml.safe_load((ROOT / "catalog.yaml").read_text(encoding="utf-8"))
    catalog["languages"] = ["en", "it", "es", "ca", "ar", "pt-BR", "zh-Hans"]
    path = tmp_path_factory.mktemp("catalog") / "catalog.yaml"
    path.write_text(yaml.safe_dump(catalog, sort_keys=False))
    stack.configure({**stack.settings, "CATALOG_PATH": str(path)})


def visit_in(tab, shop, lang, direction="ltr"):
    shop.page = shop.page.replace('lang="en"', f'lang="{lang}" dir="{direction}"')
    tab.visit(shop.url)


def from_the_left(locator, *words):
    return sorted(words, key=lambda word: locator.evaluate(LEFT_OF, word))


def test_a_page_waits_for_its_language_alone_and_shows_the_sites_texts(tab, shop, ana):
    page = tab.page
    options = {"texts": {"pt": {"states": {"off": "Sem avisos."}}}}
    page.add_init_script(f"window.componentOptions = {json.dumps(options)}")
    held = []
    page.route(lambda url: "/texts/" in url and "/en.js" not in url, lambda it: held.append(it))

    visit_in(tab, shop, "pt")

    assert [route.request.url.rpartition("/")[2] for route in held] == ["pt-BR.js"]
    expect(page.locator("pushkeep-bell *, pushkeep-settings *")).to_have_count(0)
    held[0].continue_()
    expect(page.get_by_role("button", name="Ativar notificações")).to_be_visible()
    expect(page.get_by_text("Sem avisos.")).to_be_visible()
    names = page.get_by_label("Idioma").get_by_role("option")
    expect(names).to_contain_text(["Italiano", "العربية", "Português (Brasil)", "中文"])
    assert len(held) == 1


def test_english_on_an_arabic_page_whose_file_fails_runs_left_to_right(tab, shop, ana):
    ana.send("ההזמנה של iPhone נשלחה היום!")
    tab.page.route("**/texts/ar.js", lambda route: route.abort())
    visit_in(tab, shop, "ar", "rtl")
    tab.js("void (Date.now = ((now) => () => now() + 200_000)(Date.now))")

    expect(tab.page.get_by_text("Off in this browser.")).to_have_css("direction", "ltr")
    row = open_inbox(tab).get_by_role("listitem")

    assert from_the_left(row.locator("time"), "ago", "3") == ["3", "ago"]
    title = row.get_by_role("link", name="Unread: ההזמנה")
    assert from_the_left(title, "ההזמנה", "iPhone", "היום") == ["היום", "iPhone", "ההזמנה"]


def test_kinds_are_in_the_pages_language_where_our_own_words_are_not(tab, shop, ana):
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))

    visit_in(tab, shop, "zh-TW", "ltr")

    expect(kind_switch(tab.page, "Orders")).to_be_visible()
    assert {url.partition("?")[2] for url in asked if "/catalog?" in url} == {"lang=zh-TW"}


def test_an_arabic_page_is_mirrored_and_each_text_keeps_its_direction(tab, shop, ana):
    ana.call("PATCH", "/preferences/me", {"lang": "ar"})
    ana.send({"en": "Shipped", "ar": "iPhone في طريقه إليك"}, body="iPhone يصل غدًا")
    ana.send({"en": "Comment", "ar": "تعليق جديد"}, body="Looks great!")
    page = tab.page
    visit_in(tab, shop, "ar-EG", "rtl")

    bell = page.get_by_role("button", name="الإشعارات، غير المقروءة: ٢")
    assert bell.locator(".badge").bounding_box()["x"] < bell.locator("svg").bounding_box()["x"]
    assert kind_switch(page, "Orders").bounding_box()["x"] < 100
    expect(page.get_by_label("عنوان البريد الإلكتروني")).to_have_css("direction", "ltr")

    inbox = open_inbox(tab)
    title = inbox.get_by_role("link", name="iPhone")
    expect(title).to_have_attribute("lang", "ar")
    assert from_the_left(title, "iPhone", "إليك") == ["إليك", "iPhone"]
    assert from_the_left(inbox.get_by_text("يصل"), "iPhone", "يصل") == ["يصل", "iPhone"]
    assert from_the_left(inbox.get_by_text("Looks"), "!", "Looks") == ["Looks", "!"]
    expect(inbox).to_be_in_viewport(ratio=1)
    assert tab.accessibility_faults() == []

    page.keyboard.press("Escape")
    tab.js("document.querySelector('pushkeep-bell').style.float = 'left'")
    assert open_inbox(tab).bounding_box()["x"] == bell.bounding_box()["x"]


def test_subscribing_and_each_visit_give_the_browsers_language_and_zone(
    chromium, stack, tab, shop, ana
):
    def speak(lang):
        language = json.dumps({"value": lang, "configurable": True})
        tab.js(f"void Object.defineProperty(navigator, 'language', {language})")

    def in_force():
        preferences = ana.call("GET", "/preferences/me")
        return preferences["lang"], preferences["timezone"]

    chromium.grant_permissions(["notifications"], origin=shop.url)
    key = ana.call("GET", "/webpush/vapid-public-key")["public_key"]
    tab.visit(shop.url)
    tab.page.evaluate(SUBSCRIBE_AS, Device(stack.push_service.origin, key).subscription)
    speak("zh-CN")

    assert tab.js("pushkeep.enable()") == "on"
    assert in_force() == ("zh-Hans", "Europe/Rome")
    expect(tab.page.get_by_label("Language")).to_have_value("zh-Hans")

    speak("pt")
    tab.js("pushkeep.sync()")
    assert in_force() == ("pt-BR", "Europe/Rome")
