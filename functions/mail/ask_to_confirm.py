from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import pages
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.responses import Html


@endpoint(Access.PUBLIC, needs=[get_catalog], statuses=[200, 400])
def handler(query: pages.LinkQuery, headers: pages.LinkHeaders) -> Html:
    """Show the page that asks to confirm an address. It changes nothing."""
    return pages.ask_to_confirm(query.token, headers.accept_language)
