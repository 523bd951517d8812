from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import Code
from pushkeep.http.endpoint import Access, endpoint
from pushkeep.preferences.changes import PreferencesChange
from pushkeep.preferences.operations import change_own
from pushkeep.preferences.views import PreferencesView, show


@endpoint(
    Access.PARTICIPANT,
    needs=[get_catalog],
    errors=[Code.CLOSURE_IN_PROGRESS, Code.ACCOUNT_CLOSED, Code.SIGN_IN_REQUIRED],
)
def handler(caller: Caller, body: PreferencesChange) -> PreferencesView:
    """Change the caller's preferences.

    An email address that is not the token's verified one is sent a link to confirm it.
    """
    return show(change_own(caller, body))
