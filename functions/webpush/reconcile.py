from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.messages import Reconcile, Reconciled


@endpoint(
    Access.PARTICIPANT,
    needs=[get_catalog],
    errors=[
        Code.ENDPOINT_NOT_ALLOWED,
        Code.TOO_MANY_RECORDS,
        Code.TOO_MANY_CHANGES,
        Code.SUBSCRIPTION_ENDED,
    ],
)
def handler(caller: Caller, body: Reconcile) -> Reconciled:
    """Compare what a page sees with its browser's records, and say what to do next.

    This never creates consent and never revives a record.
    """
    return operations.reconcile(caller, body)
