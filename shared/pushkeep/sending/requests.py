"""The body of a single send."""

from pydantic import Field, ValidationInfo, field_validator
from pydantic_core import PydanticKnownError

from pushkeep.fields import GuestId, UserId
from pushkeep.notifications.content import Content


class Send(Content):
    """To one participant, by user_id or guest_id: either rule_id with facts, or title and body."""

    guest_id: GuestId | None = Field(default=None, description="In place of user_id.")
    user_id: UserId | None = Field(
        default=None, validate_default=True, description="A subject or an alias."
    )

    @field_validator("user_id")
    @classmethod
    def _names_one_participant(cls, user_id: str | None, info: ValidationInfo) -> str | None:
        if "guest_id" not in info.data:  # It has a fault of its own.
            return user_id
        if user_id is None and info.data["guest_id"] is None:
            raise PydanticKnownError("missing")
        if user_id and info.data["guest_id"]:
            raise ValueError("give user_id or guest_id, not both")
        return user_id
