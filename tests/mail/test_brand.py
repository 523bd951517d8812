"""The brand in the catalogue, and what mail and its pages make of it."""

import itertools
import re

import pytest
from tests.mail.mailbox import Parsed, link_in, reader

from pushkeep.catalog.languages import direction
from pushkeep.catalog.loading import load
from pushkeep.catalog.models import Catalog
from pushkeep.channels.email import colors, emails
from pushkeep.channels.email.colors import contrast
from pushkeep.channels.email.composing import Composer, Section
from pushkeep.channels.preview import Preview
from pushkeep.errors import ConfigurationError
from pushkeep.participants.preferences import Preferences

BRAND = {
    "name": "Fern & <Co>",
    "logo": "https://cdn.shop.example/logo.png",
    "color": "#0F766E",
    "postal_address": "12 Harbour Road\nBristol",
    "reply_to": "help@shop.example",
    "settings_url": "/account/notifications",
}
HEALTH = {"label": "Health", "description": "", "cadence": "", "private": True}
CATALOG = {"languages": ["en", "ar", "de"], "brand": BRAND, "kinds": {"health": HEALTH}}
RICH = {
    "image": "https://cdn.shop.example/parcel.png",
    "icon": "https://cdn.shop.example/van.png",
    "actions": [{"id": "track", "label": "<b>Track</b>", "url": "/track"}],
    "data": {"only": "for-the-site"},
}


def loaded(folder, line):
    (folder / "catalog.yaml").write_text(f"brand:\n  {line}\n")
    return load(folder / "catalog.yaml").brand


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("color: #1d4ed8", "brand.color: must be a hex colour in quotes"),
        ("color: 'red;display:none'", "brand.color: must be a hex colour"),
        ("colour: '#fff'", "brand.colour: is not a field here"),
        ("name: ' '", "brand.name: must be one line"),
        ("logo: http://shop.example/logo.png", "brand.logo: a link must be an https URL"),
        ("settings_url: settings", "brand.settings_url: a link must be"),
        ("reply_to: Help <help@shop.example>", "brand.reply_to: must be one address"),
        ("reply_to: help@bücher.example", "brand.reply_to: must be one address in ASCII"),
        (f"postal_address: {'x' * 501}", "brand.postal_address: can have at most 500"),
        ("layout: ../mail.jinja", "brand.layout: must name a .jinja"),
        ("layout: /srv/mail.jinja", "brand.layout: must name a .jinja"),
        ("layout: extensions/mail.jinja", "brand.layout: cannot be in python/ or extensions/"),
        ("words: {de: {open: }}", "brand.words.de.open: is empty or not a text"),
    ],
    ids=lambda text: text[:24],
)
def test_a_wrong_field_is_named(tmp_path, line, fault):
    with pytest.raises(ConfigurationError, match=re.escape(fault)):
        loaded(tmp_path, line)


def test_fields_may_be_empty_and_a_colour_short(tmp_path):
    assert loaded(tmp_path, "logo:\n  words:") == loaded(tmp_path, "") == Catalog().brand
    assert loaded(tmp_path, "color: '#F0a'").color == "#ff00aa"


def test_any_colour_gives_readable_buttons_and_links_in_both_schemes():
    assert round(contrast("#777777", "#ffffff"), 2) == 4.48  # WCAG's well-known near miss
    for channels in itertools.product(["00", "40", "77", "c0", "ff"], repeat=3):
        brand = f"#{''.join(channels)}"
        assert colors.light(brand).button == brand
        for scheme in (colors.light(brand), colors.dark(brand)):
            assert contrast(scheme.button_text, scheme.button) >= 4.5, brand
            assert contrast(scheme.link, scheme.card) >= 4.5, brand
            assert contrast(scheme.button_edge, scheme.card) >= 3, brand


@pytest.mark.parametrize(
    ("title", "body", "lang", "expected"),
    [
        ("iPhone 15 Pro נשלח", "iPhone 15 Pro בדרך", "he", ("rtl", "rtl", "he")),
        ("Dana commented", "נראה מצוין", "en", ("ltr", "rtl", None)),
        ("תגובה חדשה", "Looks great!", "he", ("rtl", "ltr", None)),
        ("ההזמנה של iPhone נשלחה היום!", "Thanks", None, ("rtl", "ltr", None)),
    ],
)
def test_a_title_and_its_body_each_run_their_own_way(title, body, lang, expected):
    shown = Preview(title, body, "/", lang, direction(title, lang))
    mail = Composer(Catalog(), "en", "").notification(shown, "/stop")

    assert (mail.title_dir, mail.body_dir, mail.body_lang) == expected


@pytest.mark.slow
def test_a_mail_carries_the_brand_and_rich_content_unless_its_kind_is_private(stack, sender):
    stack.use_catalog(CATALOG)
    person = reader(stack, lang="ar")
    sender.deliver(person, title={"en": "Shipped", "ar": "تم الشحن"}, body="Thanks!", **RICH)
    sender.deliver(person, kind="health", **RICH)

    mail, private = stack.mail
    html = Parsed(mail["html"])
    links = [f"{stack.url}{path}" for path in ("/", "/track", "/account/notifications")]
    assert html.links == [*links, link_in(mail, "unsubscribe")]
    assert html.values("img", "src") == [BRAND["logo"], RICH["icon"], RICH["image"]]
    assert html.values("img", "alt")[0] == BRAND["name"]
    assert html.language == html.language_of("تم الشحن") == ("ar", "rtl")
    assert html.language_of("Thanks!") == (None, "ltr")
    assert "<b>Track</b>" in html.text
    assert "background-color:#0f766e" in mail["html"]
    assert mail["reply_to"] == "help@shop.example"
    for line in (
        f"<b>Track</b>: {links[1]}",
        "Fern & <Co>",
        "Bristol",
        f"إعدادات الإشعارات: {links[2]}",
    ):
        assert line in mail["text"].splitlines()
    assert "for-the-site" not in str(stack.mail)
    assert Parsed(private["html"]).values("img", "src") == [BRAND["logo"]]
    assert "Track" not in str(private)


@pytest.mark.slow
def test_the_pages_carry_the_brand_and_keep_their_language_once_a_link_has_expired(stack, ada):
    stack.use_catalog(CATALOG)
    ada.prefer(email="ada@shop.example", lang="ar")
    stack.drain()
    (mail,) = stack.mail
    link = link_in(mail, "confirm")
    assert mail["headers"] == {"Auto-Submitted": "auto-generated"}
    assert Parsed(mail["html"]).links == [link]

    pages = [stack.anonymous.request(method, link) for method in ("GET", "POST")]
    stack.skip(days=4)
    pages += [stack.anonymous.request(method, link) for method in ("GET", "POST")]

    assert [page.status_code for page in pages] == [200, 200, 400, 400]
    for page in pages:
        html = Parsed(page.text)
        assert html.language == ("ar", "rtl")
        assert html.links == [f"{stack.url}/account/notifications"]
        assert html.values("img", "src") == [BRAND["logo"]]
        assert "img-src 'self' https:" in page.headers["Content-Security-Policy"]
        assert page.headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.slow
def test_an_unreadable_token_gets_the_browsers_language_or_the_default(stack):
    stack.use_catalog({"languages": ["en", "de", "fr"], "default_language": "fr"})
    for accepted, shown in [("nl,de-CH;q=0.9,en;q=0.8", "de"), ("*", "fr"), ("<;,,é", "fr")]:
        page = stack.anonymous.get(
            "/email/unsubscribe?token=x", headers={"Accept-Language": accepted}
        )
        html = Parsed(page.text)
        assert (page.status_code, html.language[0], html.links) == (400, shown, [stack.url])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entry", "listed"),
    [
        (Preview("a" * 200, "b" * 4000, "/orders/1"), 50),
        (Preview("注" * 200, "文" * 4000, "/orders/1", "ja"), 50),
        (Preview('"' * 200, '"' * 4000, "/" + "&" * 999), 8),
    ],
)
def test_a_full_digest_stays_under_the_size_at_which_gmail_clips(stack, entry, listed):
    stack.use_catalog(CATALOG)
    sections = [Section("L" * 200, [entry] * 10)] * 5

    mail = emails.digest("ref", Preferences(email="ada@shop.example"), sections, total=60)

    assert len(mail.html.encode()) * 1.37 < 102 * 1024  # as base64, in lines
    assert Parsed(mail.html).text.count(entry.title) == listed
    assert f"And {60 - listed} more." in mail.text
