"""Walking everyone who has a live record or preferences."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pushkeep.participants import store as participants
from pushkeep.runtime import concurrently
from pushkeep.subscriptions import store as subscriptions
from pushkeep.subscriptions.store import State
from pushkeep.table.items import partition
from pushkeep_cli.operate.report import progress_bar, say

_PAGE = 500


def everyone() -> Iterator[State]:
    """By the audience index, so that the cost does not grow with the inboxes."""
    with progress_bar() as bar:
        task = bar.add_task("Reading participants", total=None)
        for shard in range(participants.AUDIENCE_SHARDS):
            members = participants.audience(shard, after="", page_size=_PAGE)
            while page := list(islice(members, _PAGE)):
                for member, state in zip(page, concurrently(_load, page), strict=True):
                    if state:
                        yield state
                    else:
                        say(f"Passed over a damaged item in {partition(member.ref)}.", sys.stderr)
                bar.advance(task, len(page))


def _load(member: participants.Member) -> State | None:
    """None if the participant's item, or one of their browsers, cannot be read."""
    if member.user_id is None:
        return None
    try:
        return subscriptions.load(member.ref)
    except (KeyError, TypeError, ValueError):
        return None


def live_records_by_key() -> Counter[str]:
    return Counter(
        record.key_version
        for state in everyone()
        for browser in state.lifecycle.browsers.values()
        for record in browser.live
    )
