from pushkeep.channels.email import pages
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.responses import Html


@endpoint(Access.PUBLIC, statuses=[200, 400])
def handler(query: pages.LinkQuery) -> Html:
    """Turn the email channel off. This is the one-click address of RFC 8058."""
    return pages.unsubscribe(query.token)
