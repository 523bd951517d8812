"""One pass over a leased notification: judge, send, log.

The steps are apart, so that a page of a broadcast sends all its pushes together and waits once.
"""

import random
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime

from pushkeep import clock
from pushkeep.catalog.loading import get_catalog
from pushkeep.channels import answers
from pushkeep.channels.answers import Answer
from pushkeep.channels.email import channel as email_channel
from pushkeep.channels.webpush import transport
from pushkeep.delivery import cap
from pushkeep.delivery.channels import Channels, Gate, Send, always_send
from pushkeep.delivery.plan import Plan, Planner, Target, status_of
from pushkeep.jobs import due, leases, queue
from pushkeep.jobs.leases import Lease
from pushkeep.jobs.models import Job, Task
from pushkeep.notifications import ids
from pushkeep.notifications import store as notifications
from pushkeep.notifications.models import Delivery, Notification, Outcome, Status
from pushkeep.participants.preferences import Preferences
from pushkeep.subscriptions import store as subscriptions
from pushkeep.subscriptions.models import DeliveryState
from pushkeep.subscriptions.store import State
from pushkeep.table import writes
from pushkeep.telemetry import count, log_failure, logger

_DELIVERY_STATES: dict[Outcome, DeliveryState] = {
    "accepted": "accepted",
    "rejected": "rejected",
    "stale": "stale",
}


@dataclass
class Attempt:
    lease: Lease
    notification: Notification
    owner: State
    plan: Plan
    _pushes: list[Future[Answer]] = field(default_factory=list)
    _letters: list[Send] = field(default_factory=list)

    def carry_out(self, gate: Gate) -> None:
        with transport.together() as post:
            self.push(post, gate)
        self.finish()

    def push(self, post: transport.Post, gate: Gate) -> None:
        """Only computes. Mail is a call that waits, so it is left ready for `finish`."""
        person = self.owner.participant
        preferences = person.preferences or Preferences()
        channels = Channels(self.notification, person.ref, preferences, gate, post)
        with self.lease.given_back_on_failure():
            sends = [(target, channels.prepare(target)) for target in self.plan.targets]
        self._pushes = [send() for target, send in sends if target.browser]
        self._letters = [send for target, send in sends if not target.browser]

    def finish(self) -> Status:
        pending = self._pushes + [send() for send in self._letters]
        answered = [(t, each.result()) for t, each in zip(self.plan.targets, pending, strict=True)]
        now, notification = clock.now(), self.notification
        # One spread for all: a turn for each device could outrun Lambda's limit on chained calls.
        spread = random.random()
        tried = [
            answers.logged(target.entry, answer, now, notification.deliver_by, spread)
            for target, answer in answered
        ]
        self._tell_the_lifecycle(answered)
        self._report(tried)
        notification.deliveries = tried + self.plan.others
        notification.status = status_of(notification.deliveries)
        retries = [entry.retry_at for entry in notification.deliveries if entry.retry_at]
        self._save(self.plan.wait_until or min(retries, default=None))
        return notification.status

    def _tell_the_lifecycle(self, answered: list[tuple[Target, Answer]]) -> None:
        news = [
            (target.browser.id, target.browser.sealed_route or "", _DELIVERY_STATES[answer.outcome])
            for target, answer in answered
            if target.browser and answer.outcome in _DELIVERY_STATES
        ]

        def transition(state: State) -> None:
            for browser_id, sealed_route, delivery_state in news:
                state.lifecycle.answered(browser_id, sealed_route, delivery_state)

        try:
            if news:
                subscriptions.change(self.owner.participant.ref, transition, self.owner)
        except Exception as error:
            # Failing here would push again; the next send gets the same answer and records it.
            log_failure("Could not record a delivery state", error, **self._log_context)

    def _report(self, tried: list[Delivery]) -> None:
        services = [t.browser.push_service if t.browser else "email" for t in self.plan.targets]
        for service, entry in zip(services, tried, strict=True):
            count("Deliveries", outcome=entry.outcome, push_service=service)
            if entry.reason == "key_mismatch":
                count("KeyMismatches")
        untried = [each for each in self.plan.others if each not in self.notification.deliveries]
        for entry in untried:
            count("Deliveries", outcome=entry.outcome, push_service="none")
        outcomes = [f"{e.channel} {e.outcome} {e.reason or ''}".strip() for e in tried + untried]
        logger.info("Attempted", extra={**self._log_context, "outcomes": outcomes})

    def _save(self, again_at: datetime | None) -> None:
        job = job_for(self.notification)
        work = due.at(job, again_at) if again_at else due.DONE
        # Losing this write means pushing twice, so it is worth waiting out a short outage.
        writes.apply_with_retry(
            self.lease.save({**notifications.progress(self.notification), **work})
        )
        if again_at and answers.may_queue_a_retry(self.notification.deliveries):
            queue.enqueue_best_effort(job, at=again_at)

    @property
    def _log_context(self) -> dict[str, str]:
        return {"notification_id": str(self.notification.id)}


def job_for(notification: Notification) -> Job:
    bulk = Task.RETRY_BULK if notification.deliveries else Task.DELIVER_BULK
    return Job(task=bulk if notification.broadcast else Task.DELIVER, id=str(notification.id))


def claim(id: str) -> tuple[Lease, Notification] | None:
    parsed = ids.parse(id)
    if parsed is None:
        raise ValueError("not a notification id")
    claimed = leases.claim(notifications.key(parsed))
    return (claimed[0], notifications.from_item(claimed[1])) if claimed else None


def deliver(id: str) -> None:
    if (claimed := claim(id)) and (attempt := judge(*claimed)):
        attempt.carry_out(always_send)


def judge(lease: Lease, notification: Notification, *, cancelled: bool = False) -> Attempt | None:
    """None if the account is closed, in which case the notification is erased."""
    with lease.given_back_on_failure():
        owner = _owner_of(notification)
        if owner.participant.closure:
            notifications.discard(notification)
            return None
        preferences, catalog = owner.participant.preferences or Preferences(), get_catalog()
        if wording := notification.wording:
            notification.title = catalog.resolve(wording.title, preferences.language(catalog))
            notification.body = catalog.resolve(wording.body, preferences.language(catalog))
        obstacle = email_channel.obstacle(preferences)
        planner = Planner(
            notification, preferences, owner.lifecycle, catalog, obstacle, clock.now()
        )
        if cancelled:
            plan = planner.stop("suppressed", "cancelled")
        elif lease.claims > answers.MAX_ATTEMPTS:
            # So many workers have died on it that it may be the cause, and each may have pushed.
            plan = planner.stop("rejected", "retries_exhausted")
        else:
            plan = planner.plan()
        if planner.needs_slot(plan) and not cap.take_slot(owner.participant, notification.id):
            plan = planner.over_the_cap(plan)
    plan.targets.sort(key=lambda target: target.browser is None)  # as they are sent: mail last
    return Attempt(lease, notification, owner, plan)


def _owner_of(notification: Notification) -> State:
    """What was sent to an alias before anyone linked it belongs to the first who did."""
    state = subscriptions.load(notification.id.ref)
    claimant = state.participant.claimed_by
    return subscriptions.load(claimant) if claimant else state
