from pushkeep.auth.caller import Caller
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.http.paging import Page, PageQuery
from pushkeep.inbox import operations
from pushkeep.notifications.views import NotificationView


class InboxQuery(PageQuery):
    unread_only: bool = False


@endpoint(Access.PARTICIPANT)
def handler(caller: Caller, query: InboxQuery) -> Page[NotificationView]:
    """List the caller's notifications, newest first, without the deleted."""
    return operations.page(caller, query, unread_only=query.unread_only)
