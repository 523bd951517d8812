"""A guest's access token. It is ours, not the issuer's, and is good only while its guest exists."""

from datetime import timedelta

from pushkeep import clock
from pushkeep.auth.caller import Caller
from pushkeep.keys import api
from pushkeep.participants import store

LIFETIME = timedelta(hours=1)


def issue(guest_id: str) -> str:
    return api.sign("guest", {"id": guest_id, "until": clock.to_millis(clock.now() + LIFETIME)})


def guest_id_in(token: str) -> str | None:
    """None if the token is not ours, or has expired. Its guest may be gone."""
    claims = api.verify("guest", token)
    is_valid = claims is not None and clock.now() < clock.from_millis(claims["until"])
    return str(claims["id"]) if claims and is_valid else None


def identify(token: str) -> Caller | None:
    """Reads the guest, so that a claim or an erasure ends the token at once."""
    guest_id = guest_id_in(token)
    if guest_id is None or not store.get(store.guest_ref(guest_id)).is_current_guest(clock.now()):
        return None
    return Caller(subject=guest_id, is_guest=True)
