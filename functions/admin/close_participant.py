from pushkeep.account.closure import close_for, close_guest
from pushkeep.account.naming import GuestQuery
from pushkeep.account.receipt import Receipt, receipt
from pushkeep.errors import Code
from pushkeep.fields import UserId
from pushkeep.http.endpoint import Access, endpoint


@endpoint(Access.ADMIN, errors=[Code.NOT_FOUND])
def handler(user_id: UserId, query: GuestQuery) -> Receipt:
    """Close a participant's account and erase its data."""
    guest_id = query.guest_instead_of(user_id)
    return receipt(close_guest(guest_id) if guest_id else close_for(user_id))
