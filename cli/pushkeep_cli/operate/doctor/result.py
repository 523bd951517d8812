"""What a check says."""

from typing import Literal, NamedTuple

# A bare `sam deploy` would send the last build again.
DEPLOY = "then run `pushkeep build && sam deploy` (in a clone, `sam build && sam deploy --guided`)."

Status = Literal["ok", "warning", "fault"]


class Result(NamedTuple):
    status: Status
    finding: str
    mend: str | None = None
