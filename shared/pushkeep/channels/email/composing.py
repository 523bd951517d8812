"""What each of the three mails says. It needs no settings or keys, so a build can use it too."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from pushkeep.catalog.languages import Direction, direction, letter_directions
from pushkeep.catalog.models import Catalog
from pushkeep.catalog.texts import cut
from pushkeep.channels.email.views import BrandView, Button, Entry, MailView, SectionView, absolute
from pushkeep.channels.email.wording import words_for
from pushkeep.channels.preview import Preview

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class Section(NamedTuple):
    label: str | None  # None: of no kind that the catalogue lists
    entries: list[Preview]


class Digest(NamedTuple):
    sections: Sequence[Section]
    total: int
    is_weekly: bool
    inbox_url: str


class Composer:
    """For readers of one language."""

    def __init__(self, catalog: Catalog, lang: str, site_url: str) -> None:
        self._words = words = words_for(lang, catalog)
        self._brand = BrandView.of(catalog.brand, site_url)
        self._absolute = partial(absolute, site_url=site_url)
        self._mail = partial(
            MailView, lang=words.lang, dir=words.dir, brand=self._brand, words=words.texts
        )

    def notification(self, shown: Preview, unsubscribe_url: str) -> MailView:
        texts = _title_and_body(shown)
        if shown.is_private:
            texts |= self._own("body", self._words.say("private_body"))
        return self._mail(
            type="notification",
            **texts,
            url=self._absolute(shown.url),
            url_label=self._words.say("open"),
            image=shown.image,
            icon=shown.icon,
            actions=[Button(one_line(a.label), self._absolute(a.url)) for a in shown.actions],
            unsubscribe_url=unsubscribe_url,
        )

    def confirmation(self, confirm_url: str) -> MailView:
        """Holds no word that a user chose, since it may reach a stranger."""
        return self._mail(
            type="confirmation",
            **self._own("title", self._words.say("confirm_subject")),
            **self._own("body", self._words.say("confirm_request", site=self._brand.name)),
            url=confirm_url,
            url_label=self._words.say("confirm"),
        )

    def digest(
        self, digest: Digest, unsubscribe_url: str, *, listed: int, excerpt_length: int
    ) -> MailView:
        say = self._words.say
        sections = []
        room = listed
        for section in digest.sections:
            if entries := [self._entry(each, excerpt_length) for each in section.entries[:room]]:
                sections.append(SectionView(section.label or say("other_kinds"), entries))
                room -= len(entries)
        title = say("weekly_digest" if digest.is_weekly else "daily_digest", count=digest.total)
        rest = digest.total - (listed - room)
        return self._mail(
            type="digest",
            **self._own("title", title),
            **self._own("body", ""),
            url=self._absolute(digest.inbox_url),
            url_label=say("open_inbox"),
            sections=sections,
            more=say("more_unread", count=rest) if rest else None,
            unsubscribe_url=unsubscribe_url,
        )

    def _entry(self, shown: Preview, excerpt_length: int) -> Entry:
        body = _excerpt(shown.body, excerpt_length) if excerpt_length else ""
        short = shown._replace(title=one_line(shown.title), body=body)
        return Entry(**_title_and_body(short), url=self._absolute(shown.url))

    def _own(self, part: str, text: str) -> dict[str, Any]:
        return _part(part, text, self._words.lang, self._words.dir)


def one_line(title: str) -> str:
    # A mail program would decode "=?...?=" as an encoded word; a zero-width space keeps it text.
    return _BREAKS.sub(" ", title).strip().replace("=?", "=\u200b?")


def _title_and_body(shown: Preview) -> dict[str, Any]:
    """A body can be in another language, like a Hebrew comment under an English title."""
    # A right-to-left sentence often starts with a product's name, so there one letter is enough.
    follows_title = shown.dir == "rtl" and "rtl" in letter_directions(shown.body)
    body_dir = shown.dir if follows_title else direction(shown.body, None)
    body_lang = shown.lang if body_dir == shown.dir else None
    title = _part("title", shown.title, shown.lang, shown.dir)
    return title | _part("body", shown.body, body_lang, body_dir)


def _part(name: str, text: str, lang: str | None, dir: Direction) -> dict[str, Any]:
    return {name: text, f"{name}_lang": lang, f"{name}_dir": dir}


def _excerpt(body: str, length: int) -> str:
    return cut(" ".join(body.split()), length)
