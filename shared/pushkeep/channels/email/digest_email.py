"""The digest as a mail."""

from collections.abc import Sequence
from typing import NamedTuple

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import links, markup
from pushkeep.channels.email.emails import Email, absolute, one_line, unsubscribe_headers
from pushkeep.channels.email.texts import texts_in
from pushkeep.channels.preview import Preview
from pushkeep.participants.preferences import Preferences
from pushkeep.settings import settings

# Fifty whole bodies would pass the size at which Gmail clips a mail, and hides its way out.
EXCERPT_LENGTH = 200


class Section(NamedTuple):
    label: str | None  # None: of no kind that the catalogue lists
    entries: list[Preview]


def digest_email(
    ref: str, preferences: Preferences, sections: Sequence[Section], total: int
) -> Email:
    address = str(preferences.email)
    lang = preferences.language(get_catalog())
    texts = texts_in(lang)
    is_weekly = preferences.email_digest == "weekly"
    subject = (texts.weekly_digest if is_weekly else texts.daily_digest).format(count=total)

    paragraphs = [subject]
    parts = []
    for section in sections:
        label = section.label or texts.other_kinds
        paragraphs.append(f"{label}\n{'-' * len(label)}")
        parts.append(markup.heading(label))
        for title, body, url, *_ in section.entries:
            lines = (one_line(title), _excerpt(body), absolute(url))
            paragraphs.append("\n".join(filter(None, lines)))
            parts.append(markup.entry(*lines))
    if rest := total - sum(len(section.entries) for section in sections):
        paragraphs.append(texts.more_unread.format(count=rest))
        parts.append(markup.paragraph(paragraphs[-1]))

    inbox = absolute(settings().inbox_url)
    way_out = links.url("unsubscribe", ref, address, lang)
    paragraphs += [f"{texts.open_inbox}: {inbox}", f"{texts.unsubscribe}: {way_out}"]
    parts += [markup.button(texts.open_inbox, inbox), markup.footnote(texts.unsubscribe, way_out)]
    return Email(
        to=address,
        subject=subject,
        text="\n\n".join(paragraphs) + "\n",
        html=markup.document(lang, subject, *parts),
        headers=unsubscribe_headers(way_out),
    )


def _excerpt(body: str) -> str:
    line = " ".join(body.split())
    return line if len(line) <= EXCERPT_LENGTH else line[: EXCERPT_LENGTH - 1] + "…"
