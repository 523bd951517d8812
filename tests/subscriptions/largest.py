"""The largest records and browsers that the API accepts."""

from pushkeep.subscriptions.lifecycle import MAX_RECORDS
from pushkeep.subscriptions.models import Consent, SealedSubscription

WIDE = "\U00020000"  # a letter of four bytes
SEALED_ROUTE_LENGTH = 3100  # base64 of an endpoint of 2,048 characters, its keys and the seal


def full_fields(number):
    return {
        "community_id": chr(ord(WIDE) + number) * 128,
        "origin": "http://" + WIDE * 248,
        "scope": "/" + '"' * 254,  # doubled by JSON, in which sizes are estimated
    }


def sealed(browser_id, expires_at=None):
    route = "r" * SEALED_ROUTE_LENGTH
    return SealedSubscription(
        browser_id.zfill(24), "mozilla", route, "k" * 24, "l" * 24, "v" * 64, expires_at
    )


def add_full_browser(lifecycle, subscription, purpose="p" * 64):
    for number in range(MAX_RECORDS):
        consent = Consent(purpose=purpose, **full_fields(number))
        browser, _ = lifecycle.subscribe(subscription, consent)
    return browser
