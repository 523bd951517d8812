"""The two emails that Pushkeep writes."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import links, markup
from pushkeep.channels.email.texts import texts_in
from pushkeep.channels.preview import Preview
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Email:
    to: str = field(repr=False)
    subject: str
    text: str
    html: str
    headers: dict[str, str] = field(default_factory=dict)


def notification(ref: str, preferences: Preferences, shown: Preview, kind: str | None) -> Email:
    title, body, url, *_ = shown
    address = str(preferences.email)
    catalog = get_catalog()
    lang = preferences.language(catalog)
    texts = texts_in(lang)
    listed = catalog.kind_named(kind)
    refusable = listed if listed in catalog.refusable_kinds else None
    way_out = links.url("unsubscribe", ref, address, lang, refusable)
    link = absolute(url)
    paragraphs = [title, body, f"{texts.open}: {link}", f"{texts.unsubscribe}: {way_out}"]
    return Email(
        to=address,
        subject=one_line(title),
        text="\n\n".join(filter(None, paragraphs)) + "\n",
        html=markup.document(
            lang,
            title,
            markup.paragraph(body),
            markup.button(texts.open, link),
            markup.footnote(texts.unsubscribe, way_out),
        ),
        headers=unsubscribe_headers(way_out),
    )


def confirmation(ref: str, preferences: Preferences) -> Email:
    """Holds no word that a user chose, since it may reach a stranger."""
    address = str(preferences.email)
    lang = preferences.language(get_catalog())
    texts = texts_in(lang)
    link = links.url("confirm", ref, address, lang)
    request = texts.confirm_request.format(site=urlsplit(settings().site_url or "").netloc)
    return Email(
        to=address,
        subject=texts.confirm_subject,
        text=f"{request}\n\n{texts.confirm}: {link}\n",
        html=markup.document(
            texts.lang,
            texts.confirm_subject,
            markup.paragraph(request),
            markup.button(texts.confirm, link),
        ),
    )


def absolute(url: str) -> str:
    link = f"{settings().site_url}{url}" if url.startswith("/") else url
    return link.replace(" ", "%20")  # in plain text, a space would end it


def unsubscribe_headers(url: str) -> dict[str, str]:
    return {"List-Unsubscribe": f"<{url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}


def one_line(title: str) -> str:
    # A mail program would decode "=?...?=" as an encoded word; a zero-width space keeps it text.
    return _BREAKS.sub(" ", title).strip().replace("=?", "=\u200b?")
