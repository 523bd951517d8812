"""The page behind a mail's link, with the brand and a way back to the site."""

from collections.abc import Sequence
from typing import NamedTuple

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email.views import BrandView, Button
from pushkeep.channels.email.wording import Words
from pushkeep.http.responses import Html
from pushkeep.settings import settings


class Form(NamedTuple):
    label: str
    action: str | None = None  # None: the page's own address, which is its main choice


def show(
    words: Words, title: str, forms: Sequence[Form] = (), note: str = "", status: int = 200
) -> Html:
    # Imported here, so that nothing but a rendered page or mail loads Jinja.
    from pushkeep.channels.email import templating

    brand = BrandView.of(get_catalog().brand, settings().site_url or "")
    if brand.settings_url:
        back = Button(words.say("settings"), brand.settings_url)
    else:
        back = Button(words.say("back_to_site", site=brand.name), brand.site_url)
    values = {"title": title, "note": note, "forms": forms, "brand": brand, "back": back}
    html = templating.render("page", {**values, "lang": words.lang, "dir": words.dir})
    return Html(str(html), status)
