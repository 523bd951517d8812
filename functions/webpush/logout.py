from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.fields import Ok
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.subscriptions import operations
from pushkeep.subscriptions.messages import Logout


@endpoint(Access.OPTIONAL, needs=[get_catalog], errors=[Code.INVALID_TOKEN])
def handler(caller: Caller | None, body: Logout) -> Ok:
    """End all of one browser's records. Other devices, the inbox and preferences stay."""
    operations.logout(caller, body)
    return Ok()
