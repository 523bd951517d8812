"""Other systems' exports, as a table of names.

A name such as `identifier` or `public_key` counts only in its layout, since other files use it too.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from pushkeep_cli.operate.importing.columns import bare


@dataclass(frozen=True)
class Layout:
    name: str
    recognised_by: tuple[str, ...]  # a row has all of these columns
    fields: dict[str, str] = field(default_factory=dict)  # by column
    harmless: tuple[str, ...] = ()  # these look like opt-outs, and are none
    web_channels: tuple[str, ...] = ()  # the values of `channel` that mean Web Push
    advice: str = ""  # for a file that lacks a column

    def field_for(self, column: str) -> str | None:
        return self._by_bare_name.get(column)

    def is_harmless(self, column: str) -> bool:
        return column in map(bare, self.harmless)

    @cached_property
    def _by_bare_name(self) -> dict[str, str]:
        return {bare(column): name for column, name in self.fields.items()}


PLAIN = Layout("plain", recognised_by=())
PUSHKEEP = Layout(
    "Pushkeep",
    recognised_by=("record_id", "vapid_public_key"),
    harmless=("delivery_state", "retention_until"),
    advice="export with --routes",
)
_ONESIGNAL_FIELDS = {
    "identifier": "endpoint",
    "web_p256": "p256dh",
    "web_auth": "auth",
    "external_user_id": "user_id",
    "external_id": "user_id",
    "invalid_identifier": "ended",
    "notification_types": "active_if_positive",
    "device_type": "channel",
}
_LAYOUTS = (
    PUSHKEEP,
    *(
        Layout(
            "OneSignal",
            recognised_by=("identifier", column),
            fields=_ONESIGNAL_FIELDS,
            # Chromium, Firefox and Safari 16. Safari's earlier push, 7, is not Web Push.
            web_channels=("5", "8", "17"),
            advice="ask OneSignal for the extra_fields web_p256, web_auth and external_user_id",
        )
        for column in ("web_p256", "invalid_identifier")
    ),
    Layout(
        "django-push-notifications",
        recognised_by=("registration_id", "p256dh"),
        fields={"registration_id": "endpoint"},
    ),
    Layout(
        "Django's dumpdata",
        recognised_by=("model", "fields"),
        fields={
            "model": "channel",
            "fields": "subscription",
            "fields.registration_id": "endpoint",
        },
        web_channels=("push_notifications.webpushdevice",),
    ),
    Layout(
        "Laravel",
        recognised_by=("endpoint", "public_key", "auth_token"),
        fields={
            "public_key": "p256dh",
            "auth_token": "auth",
            "subscribable_id": "user_id",
            "subscribable_type": "user_type",
        },
    ),
)


def layout_of(headings: Iterable[str]) -> Layout:
    names = set(map(bare, headings))
    fitting = (each for each in _LAYOUTS if names.issuperset(map(bare, each.recognised_by)))
    return next(fitting, PLAIN)
