"""Following a link in an email. Mail scanners follow links too, so only a POST acts."""

from pydantic import Field

from pushkeep.channels.email import links, markup
from pushkeep.channels.email.links import Action, Link
from pushkeep.channels.email.texts import texts_in
from pushkeep.fields import Model
from pushkeep.http.responses import Html
from pushkeep.mailboxes import fingerprint
from pushkeep.participants import store
from pushkeep.table import writes


class LinkQuery(Model):
    token: str = Field(default="", description="As it stands in the email's link.", repr=False)


def ask(action: Action, token: str) -> Html:
    if (link := links.read(action, token)) is None:
        return _bad_link("en")
    texts = texts_in(link.lang)
    if action == "confirm":
        question = texts.confirm_question
        label = texts.confirm
    else:
        question = texts.unsubscribe_question
        label = texts.unsubscribe
    return Html(markup.document(texts.lang, question, markup.form(label)))


def confirm(token: str) -> Html:
    link = links.read("confirm", token)
    if link is None or not _change(link, email_proven=True):
        return _bad_link(link.lang if link else "en")
    texts = texts_in(link.lang)
    return Html(markup.document(texts.lang, texts.confirmed))


def unsubscribe(token: str) -> Html:
    if (link := links.read("unsubscribe", token)) is None:
        return _bad_link("en")
    # If the address is no longer the participant's, mail to it has stopped already.
    _change(link, channel_email=False)
    texts = texts_in(link.lang)
    return Html(markup.document(texts.lang, texts.unsubscribed))


def _change(link: Link, **changes: bool) -> bool:
    """Only while the participant still has the address that the link was sent to."""

    def read_and_write() -> bool:
        holder = store.get(link.ref)
        if holder.claimed_by:  # An alias hands its preferences to the subject that links it.
            holder = store.get(holder.claimed_by)
        stored = holder.preferences
        if stored is None or fingerprint(stored.email or "") != link.address:
            return False
        holder.preferences = stored.model_copy(update=changes)
        if holder.preferences != stored:
            writes.apply(store.save(holder))
        return True

    return writes.optimistically(read_and_write)


def _bad_link(lang: str) -> Html:
    texts = texts_in(lang)
    return Html(markup.document(texts.lang, texts.bad_link), status=400)
