from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.fields import Ok
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.messages import Unsubscribe


@endpoint(Access.PARTICIPANT, needs=[get_catalog])
def handler(caller: Caller, body: Unsubscribe) -> Ok:
    """End a record. The answer is the same whether or not anything matched."""
    operations.unsubscribe(caller, body)
    return Ok()
