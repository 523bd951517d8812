from pydantic import Field

from pushkeep.account.export import Export, export
from pushkeep.auth.caller import Caller
from pushkeep.catalog.loading import get_catalog
from pushkeep.fields import Model
from pushkeep.http.endpoint import Access, endpoint


class ExportQuery(Model):
    cursor: str | None = Field(default=None, description="The previous page's next_cursor.")


@endpoint(Access.PARTICIPANT, needs=[get_catalog])
def handler(caller: Caller, query: ExportQuery) -> Export:
    """Export everything held on the caller, without endpoints or keys."""
    return export(caller, query.cursor)
