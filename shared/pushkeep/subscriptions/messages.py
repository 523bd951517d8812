"""The bodies and answers of the /webpush routes."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from pushkeep.catalog.models import GENERAL
from pushkeep.fields import Label, Model, Name, Ok
from pushkeep.participants.hints import BrowserHints
from pushkeep.subscriptions.models import NextAction, Permission
from pushkeep.subscriptions.routes import Subscription
from pushkeep.subscriptions.views import RecordView

Origin = Annotated[str, StringConstraints(max_length=255, pattern=r"^https?://[\w.:\[\]-]+$")]
Scope = Annotated[str, StringConstraints(max_length=255, pattern=r"^(/|https?://)[!-~]*$")]


class Subscribe(Model):
    subscription: Subscription
    community_id: Label | None = None
    purpose: Name | None = Field(default=None, description=f"By default {GENERAL}.")
    origin: Origin | None = None
    scope: Scope | None = Field(default=None, description="The service worker's scope.")
    key_version: Name | None = None
    request_id: Label | None = Field(default=None, description="A replay changes nothing.")
    hints: BrowserHints | None = None


class Subscribed(Ok):
    record: RecordView
    device_token: str | None = Field(description="Null if the record is not live.")


class Unsubscribe(Model):
    """Either endpoint, with the community if it has one, or record_id."""

    endpoint: str | None = Field(default=None, repr=False)
    community_id: Label | None = None
    record_id: str | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.endpoint is None and self.record_id is None:
            raise ValueError("give endpoint or record_id")
        return self


class Reconcile(Model):
    permission: Permission
    # Required, so that a misspelt field is not read as a lost subscription.
    subscription: Subscription | None
    record_id: str | None = None
    key_version: Name | None = None
    hints: BrowserHints | None = Field(default=None, description="Kept only if a record is live.")


class Reconciled(Model):
    records: list[RecordView]
    next_action: NextAction
    device_token: str | None = Field(description="Null if no record is live.")


class Rotate(Model):
    device_token: str = Field(repr=False)
    subscription: Subscription | None
    key_version: Name | None = None


class Rotated(Ok):
    records: list[RecordView]
    device_token: str | None


class Logout(Model):
    """Either endpoint with a bearer token, or device_token alone."""

    endpoint: str | None = Field(default=None, repr=False)
    device_token: str | None = Field(default=None, repr=False)
