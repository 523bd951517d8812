from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import pages
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.responses import Html


@endpoint(Access.PUBLIC, needs=[get_catalog], statuses=[200, 400])
def handler(query: pages.LinkQuery, headers: pages.LinkHeaders) -> Html:
    """Stop emails of the link's kind, or all emails.

    This is the one-click address of RFC 8058. It turns channel_email off if the link has no kind,
    or one that can no longer be refused.
    """
    return pages.unsubscribe(query.token, headers.accept_language)
