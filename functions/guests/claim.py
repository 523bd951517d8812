from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.guests.claiming import claim
from pushkeep.guests.messages import Claim
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions.messages import Rotated

REFUSALS = [
    Code.INVALID_TOKEN,
    Code.NOT_FOUND,
    Code.ENDPOINT_NOT_ALLOWED,
    Code.TOO_MANY_RECORDS,
    Code.TOO_MANY_CHANGES,
    Code.CLOSURE_IN_PROGRESS,
    Code.ACCOUNT_CLOSED,
]


@endpoint(Access.CLAIMANT, needs=[get_catalog], errors=REFUSALS)
def handler(caller: Caller, body: Claim) -> Rotated:
    """Move a guest's records to the caller, and erase the guest.

    Of the guest's preferences only refusals carry over, and nothing of their inbox.
    """
    return claim(caller, body)
