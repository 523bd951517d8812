from pushkeep.account.support import SupportView, explain
from pushkeep.catalog.loading import get_catalog
from pushkeep.fields import UserId
from pushkeep.http.endpoint import Access, endpoint


@endpoint(Access.ADMIN, needs=[get_catalog])
def handler(user_id: UserId) -> SupportView:
    """Explain why pushes do or do not reach a participant."""
    return explain(user_id)
