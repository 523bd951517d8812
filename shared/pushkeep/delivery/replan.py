"""Planning again what waits, after someone has changed their quiet hours or their digest."""

from datetime import timedelta

from pushkeep import clock
from pushkeep.digests.scheduling import reschedule
from pushkeep.jobs import due, leases, queue
from pushkeep.notifications import store as notifications
from pushkeep.notifications.content import MAX_TTL
from pushkeep.participants import store as participants
from pushkeep.participants.lookup import inboxes_of
from pushkeep.preferences import replans
from pushkeep.runtime import concurrently
from pushkeep.table import writes

LOOK_AGAIN_AFTER = timedelta(seconds=15)


def replan(ref: str) -> None:
    """Makes it all due. Whatever should still wait is then given its new time."""
    if (claimed := leases.claim(replans.key(ref))) is None:
        return
    lease, item = claimed
    with lease.given_back_on_failure():
        now = clock.now()
        person = participants.get(ref)
        waiting = [
            each
            for inbox in inboxes_of(person)
            for each in notifications.unfinished(inbox, now - timedelta(seconds=MAX_TTL))
        ]
        is_rescheduled = reschedule(person, replans.changed_at(item))
        is_complete = all(concurrently(leases.make_due, waiting)) and is_rescheduled
        # A worker that read the old hours may be about to wait for their end, but no later one.
        if is_complete or now > replans.changed_at(item) + leases.LEASE:
            writes.try_apply(lease.delete())
            return
        job = replans.job(ref)
        writes.try_apply(lease.save(due.at(job, now + LOOK_AGAIN_AFTER)))
    queue.enqueue_best_effort(job, at=now + LOOK_AGAIN_AFTER)
