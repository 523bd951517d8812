"""The signed links in emails. One names a participant and an address, and shows neither."""

from datetime import timedelta
from typing import Literal, NamedTuple

from pushkeep import clock
from pushkeep.keys import api
from pushkeep.mailboxes import fingerprint
from pushkeep.settings import settings

Action = Literal["confirm", "unsubscribe"]

CONFIRM_LIFETIME = timedelta(days=3)


class Link(NamedTuple):
    ref: str
    address: str  # its fingerprint
    lang: str
    expires: int | None  # an old mail's way out must go on working


def url(action: Action, ref: str, address: str, lang: str) -> str:
    expires = int((clock.now() + CONFIRM_LIFETIME).timestamp()) if action == "confirm" else None
    token = api.sign(f"email {action}", Link(ref, fingerprint(address), lang, expires)._asdict())
    return f"{settings().api_url}/email/{action}?token={token}"


def read(action: Action, token: str) -> Link | None:
    claims = api.verify(f"email {action}", token)
    link = Link(**claims) if claims else None
    return None if link and link.expires and link.expires <= clock.now().timestamp() else link
