from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import pages
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.responses import Html


@endpoint(Access.PUBLIC, needs=[get_catalog], statuses=[200, 400])
def handler(query: pages.LinkQuery, headers: pages.LinkHeaders) -> Html:
    """Confirm the address that the link was sent to."""
    return pages.confirm(query.token, headers.accept_language)
