from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.views import RecordView


@endpoint(Access.PARTICIPANT, needs=[get_catalog])
def handler(caller: Caller) -> list[RecordView]:
    """List the caller's records, live and ended, newest first."""
    return operations.records_of(caller)
