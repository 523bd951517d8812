from pushkeep.account.closure import closure_of
from pushkeep.account.receipt import Receipt, receipt
from pushkeep.auth.caller import Caller
from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.participants.store import own_ref


@endpoint(Access.PARTICIPANT, errors=[Code.NOT_FOUND])
def handler(caller: Caller) -> Receipt:
    """Get the receipt of the caller's closure as it stands."""
    return receipt(closure_of(own_ref(caller)))
