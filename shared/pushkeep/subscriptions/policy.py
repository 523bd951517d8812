"""The operator's choices, in the form that the lifecycle's rules need."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from pushkeep.subscriptions.models import Browser, NextAction, Record

ROTATION_LINK = timedelta(days=7)
# Longer than a broadcast can wait, which is at most its ttl.
CLAIM_MEMORY = timedelta(days=30)


@dataclass(frozen=True)
class Policy:
    current_key_version: str
    live: timedelta
    live_by_purpose: Mapping[str, timedelta]
    stale: timedelta
    expired: timedelta
    unsubscribed: timedelta

    def live_until(self, record: Record, seen: datetime, expires_at: datetime | None) -> datetime:
        end = seen + self.live_by_purpose.get(record.purpose, self.live)
        return min(end, expires_at or end)

    def ended_at(self, unsubscribed: Record) -> datetime:
        return unsubscribed.retention_until - self.unsubscribed

    def forget_at(self, record: Record) -> datetime:
        """When nothing is left of the record, if nobody confirms it before then."""
        if record.subscription_state == "unsubscribed":
            return record.retention_until
        return record.retention_until + self.expired

    def next_deadline(self, browser: Browser) -> datetime:
        """The first moment at which time alone changes this browser."""
        dates = [r.retention_until if r.is_live else self.forget_at(r) for r in browser.records]
        dates += [r.created_at + ROTATION_LINK for r in browser.records if r.rotated_from]
        dates += [browser.claimed_at + CLAIM_MEMORY] if browser.claimed_at else []
        return min([*dates, browser.successor.until] if browser.successor else dates)

    def next_action(self, record: Record) -> NextAction:
        if record.subscription_state == "rotating":
            return "reconcile"
        if record.is_live:
            is_current = record.key_version == self.current_key_version
            return "send" if record.is_sendable and is_current else "renew"
        match record.reason:
            case "permission_denied":
                return "explain-settings"
            case "subscription_lost" | "retention_ended":
                return "offer-opt-in"
            case "rotated":
                return "none"
        return "unsubscribe-locally"
