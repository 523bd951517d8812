from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.messages import Rotate, Rotated

REFUSALS = [
    Code.INVALID_TOKEN,
    Code.ENDPOINT_NOT_ALLOWED,
    Code.SUBSCRIPTION_ENDED,
    Code.TOO_MANY_RECORDS,
    Code.TOO_MANY_CHANGES,
]


@endpoint(Access.PUBLIC, needs=[get_catalog], errors=REFUSALS)
def handler(body: Rotate) -> Rotated:
    """Move a browser's live records to its new subscription.

    For a service worker, which has a device token and no login. A null subscription pauses the
    records until the next visit.
    """
    return operations.rotate(body)
