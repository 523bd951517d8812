from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.guests import operations
from pushkeep.guests.messages import GuestSubscribed
from pushkeep.http.endpoint import KILOBYTE, Access, endpoint
from pushkeep.subscriptions.messages import Subscribe

REFUSALS = [
    Code.ENDPOINT_NOT_ALLOWED,
    Code.TOO_MANY_GUESTS,
    Code.TOO_MANY_RECORDS,
    Code.TOO_MANY_CHANGES,
    Code.SUBSCRIPTION_ENDED,
]


@endpoint(Access.VISITOR, needs=[get_catalog], errors=REFUSALS, max_body_bytes=8 * KILOBYTE)
def handler(body: Subscribe) -> GuestSubscribed:
    """Record a visitor's consent to pushes, and make them a guest.

    Call it only after a click. If a guest already holds the subscription, it is that guest.
    """
    return operations.opt_in(body)
