from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.guests import operations
from pushkeep.guests.messages import GuestAccess, Recognise
from pushkeep.http.endpoint import KILOBYTE, Access, endpoint


@endpoint(Access.VISITOR, needs=[get_catalog], errors=[Code.NOT_FOUND], max_body_bytes=8 * KILOBYTE)
def handler(body: Recognise) -> GuestAccess:
    """Trade a guest's live subscription for an access token. Nothing is stored."""
    return operations.recognise(body.subscription)
