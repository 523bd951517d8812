from pydantic import Field

from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.fields import Model
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.participants.lookup import identity_of
from pushkeep.preferences.views import KindView, show_kinds


class CatalogQuery(Model):
    lang: str | None = Field(default=None, description="By default the caller's language.")


@endpoint(Access.PARTICIPANT, needs=[get_catalog])
def handler(caller: Caller, query: CatalogQuery) -> list[KindView]:
    """List the kinds of notification, and which of them the caller receives."""
    return show_kinds(identity_of(caller).effective_preferences, query.lang)
