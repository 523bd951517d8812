"""A mail's plain-text part."""

from pushkeep.channels.email.views import MailView


def render(mail: MailView) -> str:
    paragraphs: list[str | None] = [mail.title, mail.body]
    for section in mail.sections:
        paragraphs.append(_lines(section.label, "-" * len(section.label)))
        paragraphs += [_lines(entry.title, entry.body, entry.url) for entry in section.entries]
    paragraphs += [mail.more, f"{mail.url_label}: {mail.url}"]
    paragraphs += [f"{action.label}: {action.url}" for action in mail.actions]
    paragraphs.append(_lines("-- ", mail.brand.name, mail.brand.postal_address))
    if mail.unsubscribe_url:
        if mail.brand.settings_url:
            paragraphs.append(f"{mail.words['settings']}: {mail.brand.settings_url}")
        paragraphs.append(f"{mail.words['unsubscribe']}: {mail.unsubscribe_url}")
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
