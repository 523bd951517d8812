"""The HTML of emails and of the pages that they link to. Every argument is plain text."""

from html import escape

_PAGE = "font:16px/1.5 system-ui,sans-serif;max-width:34em;margin:2em auto;padding:0 1em"
_BUTTON = (
    "display:inline-block;padding:.6em 1.2em;border:0;border-radius:6px;font:inherit;"
    "background:#1d4ed8;color:#fff;text-decoration:none;cursor:pointer"
)
_OUTLINED = f"{_BUTTON};background:#fff;color:#1d4ed8;box-shadow:inset 0 0 0 1px"


class Markup(str):
    """HTML whose text has been escaped."""


def document(lang: str, title: str, *parts: Markup) -> str:
    return (
        f'<!doctype html><html lang="{escape(lang)}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f'<title>{escape(title)}</title></head><body style="{_PAGE}">'
        f'<h1 style="font-size:1.3em">{escape(title)}</h1>{"".join(parts)}</body></html>'
    )


def paragraph(text: str) -> Markup:
    return Markup(f"<p>{'<br>'.join(map(escape, text.splitlines()))}</p>" if text else "")


def heading(text: str) -> Markup:
    return Markup(f'<h2 style="font-size:1.05em;margin:1.5em 0 .4em">{escape(text)}</h2>')


def entry(title: str, body: str, url: str) -> Markup:
    """One notification in a digest."""
    more = f"<br>{escape(body)}" if body else ""
    return Markup(f'<p style="margin:.6em 0"><a href="{escape(url)}">{escape(title)}</a>{more}</p>')


def button(label: str, url: str) -> Markup:
    return Markup(f'<p><a href="{escape(url)}" style="{_BUTTON}">{escape(label)}</a></p>')


def footnote(label: str, url: str) -> Markup:
    return Markup(f'<p style="font-size:.85em"><a href="{escape(url)}">{escape(label)}</a></p>')


def form(label: str) -> Markup:
    """Posts to the page's own address."""
    return Markup(f'<form method="post"><button style="{_BUTTON}">{escape(label)}</button></form>')


def second_form(label: str, url: str) -> Markup:
    """A choice other than the page's main one."""
    return Markup(
        f'<form method="post" action="{escape(url)}" style="margin:1em 0">'
        f'<button style="{_OUTLINED}">{escape(label)}</button></form>'
    )
