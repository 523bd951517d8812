"""How an operator names a guest, on a route that has a user id in its path."""

from pydantic import Field

from pushkeep.errors import invalid
from pushkeep.fields import GuestId, Model
from pushkeep.http.request import SEE_QUERY


class GuestQuery(Model):
    guest_id: GuestId | None = Field(
        default=None, description=f"Names a guest, with {SEE_QUERY} in place of the user id."
    )

    def guest_instead_of(self, user_id: str) -> str | None:
        if self.guest_id and user_id != SEE_QUERY:
            message = f"goes only with {SEE_QUERY} in place of the user id"
            raise invalid(["query", "guest_id"], message, "extra_forbidden")
        return self.guest_id
