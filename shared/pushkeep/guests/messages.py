"""The bodies and answers of the /guests routes."""

from pydantic import Field

from pushkeep.fields import GuestId, Model
from pushkeep.subscriptions.messages import Subscribed
from pushkeep.subscriptions.routes import Subscription


class GuestAccess(Model):
    guest_id: GuestId
    access_token: str = Field(description="A bearer token for the guest's own data. It is opaque.")
    expires_in: int = Field(description="Seconds.")


class GuestSubscribed(GuestAccess, Subscribed):
    pass


class Recognise(Model):
    subscription: Subscription


class Claim(Model):
    guest_token: str = Field(repr=False, description="The guest's access_token.")
    subscription: Subscription
