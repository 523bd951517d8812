from pydantic import Field

from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.fields import Model, Ok
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.inbox import clicks
from pushkeep.keys.click import click_secrets


class Click(Model):
    token: str = Field(description="The push's click_tracking_token.")
    action: str | None = Field(default=None, max_length=64)
    read: bool = Field(default=False, description="Also mark it as read, unless it is deleted.")


@endpoint(
    Access.PUBLIC, needs=[click_secrets, get_catalog], errors=[Code.INVALID_TOKEN, Code.NOT_FOUND]
)
def handler(body: Click) -> Ok:
    """Record that a push was clicked. The first click is the one that is kept.

    It also renews the live records that accepted the push.
    """
    clicks.track(body.token, body.action, read=body.read)
    return Ok()
