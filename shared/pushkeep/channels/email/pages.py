"""Following a link in an email. Mail scanners follow links too, so only a POST acts."""

from collections.abc import Callable
from functools import partial

from pydantic import Field

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import links, markup
from pushkeep.channels.email.links import Link
from pushkeep.channels.email.markup import Markup
from pushkeep.channels.email.texts import Texts, texts_in
from pushkeep.fields import Model
from pushkeep.http.responses import Html
from pushkeep.mailboxes import fingerprint
from pushkeep.participants import store
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences import kinds
from pushkeep.table import writes


class LinkQuery(Model):
    token: str = Field(default="", description="As it stands in the email's link.", repr=False)


def ask_to_confirm(token: str) -> Html:
    if (link := links.read("confirm", token)) is None:
        return _bad_link("en")
    texts = texts_in(link.lang)
    return _page(texts, texts.confirm_question, markup.form(texts.confirm))


def confirm(token: str) -> Html:
    link = links.read("confirm", token)
    if link is None or not _change(link, _prove_address):
        return _bad_link(link.lang if link else "en")
    texts = texts_in(link.lang)
    return _page(texts, texts.confirmed)


def ask_to_unsubscribe(token: str) -> Html:
    if (link := links.read("unsubscribe", token)) is None:
        return _bad_link("en")
    texts = texts_in(link.lang)
    if (kind := _refusable_kind(link)) is None:
        return _page(texts, texts.unsubscribe_question, markup.form(texts.unsubscribe_all))
    label = _label(kind, link.lang)
    return _page(
        texts,
        texts.unsubscribe_kind_question.format(label=label),
        markup.form(texts.unsubscribe_kind.format(label=label)),
        _offer_to_stop_all(link),
    )


def unsubscribe(token: str) -> Html:
    """If the address is no longer the participant's, mail to it has stopped already."""
    if (link := links.read("unsubscribe", token)) is None:
        return _bad_link("en")
    texts = texts_in(link.lang)
    if (kind := _refusable_kind(link)) is None:
        _change(link, _stop_all)
        return _page(texts, texts.unsubscribed)
    _change(link, partial(kinds.stop_email, kind=kind, catalog=get_catalog()))
    return _page(
        texts,
        texts.unsubscribed_kind.format(label=_label(kind, link.lang)),
        markup.paragraph(texts.other_kinds_continue),
        _offer_to_stop_all(link),
    )


def _refusable_kind(link: Link) -> str | None:
    """None also if the link's kind has no switch any more: only stopping all mail then stops it."""
    return next(filter(link.is_for, get_catalog().refusable_kinds), None)


def _label(kind: str, lang: str) -> str:
    catalog = get_catalog()
    return catalog.resolve(catalog.kinds[kind].label, lang)


def _offer_to_stop_all(link: Link) -> Markup:
    token = links.sign("unsubscribe", link._replace(kind=None))
    return markup.second_form(texts_in(link.lang).unsubscribe_all, f"?token={token}")


def _prove_address(preferences: Preferences) -> None:
    preferences.email_proven = True


def _stop_all(preferences: Preferences) -> None:
    preferences.channel_email = False


def _change(link: Link, edit: Callable[[Preferences], None]) -> bool:
    """Only while the participant still has the address that the link was sent to."""

    def read_and_write() -> bool:
        holder = store.get(link.ref)
        if holder.claimed_by:  # An alias hands its preferences to the subject that links it.
            holder = store.get(holder.claimed_by)
        stored = holder.preferences
        if stored is None or fingerprint(stored.email or "") != link.address:
            return False
        holder.preferences = stored.model_copy()
        edit(holder.preferences)
        if holder.preferences != stored:
            writes.apply(store.save(holder))
        return True

    return writes.optimistically(read_and_write)


def _bad_link(lang: str) -> Html:
    texts = texts_in(lang)
    return Html(markup.document(texts.lang, texts.bad_link), status=400)


def _page(texts: Texts, title: str, *parts: Markup) -> Html:
    return Html(markup.document(texts.lang, title, *parts))
