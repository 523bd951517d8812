"""A mail of every sort, to try a layout on."""

from collections.abc import Iterator

from pushkeep.catalog.models import Catalog
from pushkeep.channels.email.composing import Composer, Digest, Section
from pushkeep.channels.email.views import MailView
from pushkeep.channels.preview import Preview
from pushkeep.notifications.wording import Action

MARKUP = "<sample-markup>"

_SITE = "https://shop.example"
_CONFIRM = "https://api.shop.example/email/confirm?token=sample"
_UNSUBSCRIBE = "https://api.shop.example/email/unsubscribe?token=sample"
_PLAIN = Preview(f"A title {MARKUP}", f"A body {MARKUP}\nof two lines", "/orders/1")
_RICH = _PLAIN._replace(
    lang="en",
    image=f"{_SITE}/image.png",
    icon=f"{_SITE}/icon.png",
    actions=[Action(id=name, label=f"{name} {MARKUP}", url=f"/{name}") for name in ("one", "two")],
)
_PRIVATE = Preview("A label", "", "/inbox", is_private=True)
_SECTIONS = [Section("A label", [_PLAIN, _PRIVATE]), Section(None, [_RICH])]


def every_mail(catalog: Catalog) -> Iterator[tuple[str, MailView]]:
    """Each with a name for an error message."""
    for lang in catalog.languages:
        composer = Composer(catalog, lang, _SITE)
        mails = {
            "a notification": composer.notification(_PLAIN, _UNSUBSCRIBE),
            "a notification with images and actions": composer.notification(_RICH, _UNSUBSCRIBE),
            "a private notification": composer.notification(_PRIVATE, _UNSUBSCRIBE),
            "a digest": _digest(composer, total=3),
            "a digest that lists only some": _digest(composer, total=60),
            "a confirmation": composer.confirmation(_CONFIRM),
        }
        yield from ((f"{name}, language {lang}", mail) for name, mail in mails.items())


def _digest(composer: Composer, total: int) -> MailView:
    digest = Digest(_SECTIONS, total, is_weekly=False, inbox_url="/inbox")
    return composer.digest(digest, _UNSUBSCRIBE, listed=3, excerpt_length=200)
