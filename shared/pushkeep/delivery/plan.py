"""Whom to try now, and why not the others. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pushkeep.catalog.models import Catalog
from pushkeep.notifications.models import Channel, Delivery, Notification, Outcome, Status
from pushkeep.participants.preferences import Preferences
from pushkeep.preferences.calendar import quiet_until
from pushkeep.subscriptions.lifecycle import Lifecycle
from pushkeep.subscriptions.models import Browser, Record


class Target(NamedTuple):
    """A log entry that is to be tried, and for a push, where."""

    entry: Delivery
    browser: Browser | None = None
    key_version: str = ""


@dataclass
class Plan:
    targets: list[Target] = field(default_factory=list)
    others: list[Delivery] = field(default_factory=list)  # the rest of the log
    wait_until: datetime | None = None


@dataclass(frozen=True)
class Planner:
    notification: Notification
    preferences: Preferences
    lifecycle: Lifecycle
    catalog: Catalog
    email_obstacle: str | None  # why the address cannot be written to, if it cannot
    now: datetime

    def plan(self) -> Plan:
        notification, preferences = self.notification, self.preferences
        if self.now >= notification.deliver_by:
            return self.stop("rejected" if notification.deliveries else "skipped", "expired")
        hours = None if self.is_mandatory else preferences.quiet_hours
        if quiet_end := quiet_until(self.now, hours, preferences.zone):
            if quiet_end >= notification.deliver_by:
                return self.stop("suppressed", "expired")
            return Plan(others=notification.deliveries, wait_until=quiet_end)
        if preferences.refuses(notification.kind, self.catalog):
            return self.stop("suppressed", "kind_disabled")
        return self._retries() if notification.deliveries else self._first_tries()

    def stop(self, outcome: Outcome, reason: str) -> Plan:
        """Nothing more goes out, on any channel."""
        entries = self.notification.deliveries or list(map(self._untried, self._channels))
        return Plan(
            others=[
                each.settled(outcome, reason, self.now) if each.outcome == "retrying" else each
                for each in entries
            ]
        )

    def over_the_cap(self, plan: Plan) -> Plan:
        channels = dict.fromkeys(target.entry.channel for target in plan.targets)
        held = [self._untried(c).settled("suppressed", "rate_limited", self.now) for c in channels]
        return Plan(others=held + plan.others)

    def needs_slot(self, plan: Plan) -> bool:
        return bool(plan.targets) and not self.notification.deliveries and not self.is_mandatory

    @property
    def is_mandatory(self) -> bool:
        return self.catalog.is_mandatory(self.notification.kind)

    def _first_tries(self) -> Plan:
        plan = Plan()
        for browser in self.lifecycle.browsers.values():
            if record := self._matching_record(browser):
                plan.targets.append(_push(self._untried("webpush"), browser, record))
        if not plan.targets:
            self._skip(plan, self._untried("webpush"), "no_subscriptions")
        if self.preferences.channel_email:
            self._add_email(plan, self._untried("email"))
        return plan

    def _retries(self) -> Plan:
        plan, log = Plan(), self.notification.deliveries
        # Two endpoints can have become one browser since the first attempt.
        served = [self._browser_of(each) for each in log if each.outcome == "accepted"]
        for entry in log:
            if entry.retry_at is None or entry.retry_at > self.now:
                plan.others.append(entry)
            elif entry.channel == "email":
                self._add_email(plan, entry)
            elif (
                (browser := self._browser_of(entry))
                and browser not in served
                and (record := self._matching_record(browser))
            ):
                served.append(browser)
                plan.targets.append(_push(entry, browser, record))
            else:
                self._skip(plan, entry, "subscription_ended")
        return plan

    def _matching_record(self, browser: Browser) -> Record | None:
        """One push per browser, however many of its records match."""
        community, kind = self.notification.community_id, self.notification.kind
        matching = (
            record
            for record in browser.records
            if record.is_sendable
            and self.catalog.covers(record.purpose, kind)
            and (community is None or record.community_id in (None, community))
        )
        return next(matching, None)

    def _browser_of(self, entry: Delivery) -> Browser | None:
        found = self.lifecycle.find_record(entry.record_id)
        return self.lifecycle.latest(found[0]) if found else None

    def _add_email(self, plan: Plan, entry: Delivery) -> None:
        if self.email_obstacle:
            self._skip(plan, entry, self.email_obstacle)
        else:
            plan.targets.append(Target(entry))

    def _skip(self, plan: Plan, entry: Delivery, reason: str) -> None:
        plan.others.append(entry.settled("skipped", reason, self.now))

    def _untried(self, channel: Channel) -> Delivery:
        return Delivery(channel=channel, outcome="retrying", at=self.now)

    @property
    def _channels(self) -> list[Channel]:
        return ["webpush", "email"] if self.preferences.channel_email else ["webpush"]


def status_of(log: list[Delivery]) -> Status:
    outcomes = {entry.outcome for entry in log}
    if "accepted" in outcomes:
        return "sent"
    if "retrying" in outcomes or not outcomes:
        return "pending"
    return "suppressed" if "suppressed" in outcomes else "failed"


def _push(entry: Delivery, browser: Browser, record: Record) -> Target:
    return Target(entry.model_copy(update={"record_id": record.id}), browser, record.key_version)
