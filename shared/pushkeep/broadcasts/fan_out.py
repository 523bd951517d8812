"""Walking the audience index into pages, for a community or for everyone."""

from itertools import islice

from pushkeep import clock
from pushkeep.broadcasts import store
from pushkeep.broadcasts.models import PAGE_SIZE, Broadcast, Listing
from pushkeep.jobs import due, leases, queue
from pushkeep.jobs.leases import Lease
from pushkeep.participants import store as participants
from pushkeep.table import writes

BUDGET_SECONDS = 60
# Participants looked at in one step. With its pages, a step must fit in one transaction.
STEP = 10 * PAGE_SIZE


def fan_out(id: str) -> None:
    if (claimed := leases.claim(store.listing_key(id))) is None:
        return
    lease, budget = claimed[0], clock.Budget(BUDGET_SECONDS)
    with lease.given_back_on_failure():
        broadcast = store.get(id)
        while broadcast and not budget.spent and not store.is_halted(id):
            _step(lease, broadcast)
            if broadcast.listing.finished:
                return
        # The sweep brings the next turn: Lambda stops a function that keeps queueing itself.
        goes_on = broadcast is not None and budget.spent
        writes.try_apply(
            lease.save(due.at(store.listing_job(id), clock.now()) if goes_on else due.DONE)
        )


def _step(lease: Lease, broadcast: Broadcast) -> None:
    """The pages and the position after them are one write, so nobody is missed or listed twice."""
    before = broadcast.listing
    members = list(islice(participants.audience(before.shard, before.after, STEP), STEP))
    user_ids = [each.user_id for each in members if broadcast.includes(each.communities)]
    starts = range(0, len(user_ids), PAGE_SIZE)
    pages = {before.pages + n: user_ids[at : at + PAGE_SIZE] for n, at in enumerate(starts)}
    shard, after = (
        (before.shard, members[-1].ref) if len(members) == STEP else (before.shard + 1, "")
    )
    broadcast.listing = Listing(
        pages=before.pages + len(pages),
        finished=shard >= participants.AUDIENCE_SHARDS,
        shard=shard,
        after=after,
    )
    puts = [store.put_page(broadcast, *page) for page in pages.items()]
    writes.apply(store.advance(lease, broadcast.listing), *puts)
    queue.enqueue_best_effort(*(store.page_job(broadcast, number) for number in pages))
