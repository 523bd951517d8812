from pushkeep.channels.email import pages
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.responses import Html


@endpoint(Access.PUBLIC, statuses=[200, 400])
def handler(query: pages.LinkQuery) -> Html:
    """Confirm the address that the link was sent to."""
    return pages.confirm(query.token)
