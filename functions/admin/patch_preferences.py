from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.fields import UserId
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.preferences.operations import change_for
from pushkeep.preferences.operator_changes import OperatorPreferencesPatch
from pushkeep.preferences.views import PreferencesView, show


@endpoint(Access.ADMIN, needs=[get_catalog], errors=[Code.ACCOUNT_CLOSED])
def handler(user_id: UserId, body: OperatorPreferencesPatch) -> PreferencesView:
    """Change some of a participant's preferences, under a subject or an alias."""
    return show(change_for(user_id, body))
