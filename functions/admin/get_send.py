from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.notifications.views import SendView, show_with_deliveries
from pushkeep.sending import operations


@endpoint(Access.SENDER, errors=[Code.NOT_FOUND])
def handler(id: str) -> SendView:
    """Get a notification with its delivery log."""
    return show_with_deliveries(operations.get(id))
