from pydantic import Field

from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.fields import Model
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.inbox import clicks
from pushkeep.notifications.views import NotificationView, show


class InboxClick(Model):
    action: str | None = Field(
        default=None, max_length=64, description="The id of the action, if one was clicked."
    )


@endpoint(
    Access.PARTICIPANT, needs=[get_catalog], errors=[Code.NOT_FOUND, Code.NOTIFICATION_DELETED]
)
def handler(caller: Caller, id: str, body: InboxClick) -> NotificationView:
    """Record a click in the inbox, and mark the notification as read. The first click is kept."""
    return show(clicks.in_inbox(caller, id, body.action))
