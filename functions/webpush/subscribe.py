from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.messages import Subscribe, Subscribed

REFUSALS = [
    Code.ENDPOINT_NOT_ALLOWED,
    Code.TOO_MANY_RECORDS,
    Code.TOO_MANY_CHANGES,
    Code.SUBSCRIPTION_ENDED,
    Code.CLOSURE_IN_PROGRESS,
    Code.ACCOUNT_CLOSED,
]


@endpoint(Access.PARTICIPANT, needs=[get_catalog], errors=REFUSALS)
def handler(caller: Caller, body: Subscribe) -> Subscribed:
    """Record the caller's consent to pushes in one browser.

    For a known endpoint, community and purpose, this refreshes the keys and revives the record.
    """
    return operations.subscribe(caller, body)
