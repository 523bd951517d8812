"""The body of a single send."""

from pydantic import Field

from pushkeep.fields import UserId
from pushkeep.notifications.content import Content


class Send(Content):
    """To one participant: either rule_id with facts, or title and body."""

    user_id: UserId = Field(description="A subject or an alias.")
