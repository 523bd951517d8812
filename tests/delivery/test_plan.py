"""The planner and the status, as plain functions."""

from datetime import UTC, datetime, timedelta

import pytest

from pushkeep.catalog.models import Catalog
from pushkeep.channels.targets import Reach, Target
from pushkeep.delivery.plan import Situation, needs_slot, plan
from pushkeep.notifications import ids
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.log import Delivery, Reason, status_of
from pushkeep.notifications.models import Notification
from pushkeep.participants.preferences import Preferences

NOW = datetime(2030, 1, 15, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)
KIND = {"label": "A kind", "description": "", "cadence": ""}
CATALOG = Catalog(kinds={"news": KIND, "security": KIND | {"editable": False}})
QUIET = {"quiet_hours": {"start": "11:00", "end": "14:00"}}
REFUSES = {"refused_kinds": ["news"]}

SUPERSEDED = {"superseded": frozenset({"phone"})}

PHONE = Target("fcm", None, "phone", frozenset({"old-phone"}))
TABLET = Target("fcm", None, "tablet")
PUSH = Reach([PHONE], Reason.NO_SUBSCRIPTIONS)
NO_PUSH = Reach([], Reason.NO_SUBSCRIPTIONS)
MAIL = Reach([Target("email", None)])
MAIL_OFF = Reach(reason_if_lost=Reason.EMAIL_OFF)


def situation(push=PUSH, mail=MAIL, prefers=None, facts=None, **fields):
    """Of a notification that fell due an hour ago."""
    labels = dict.fromkeys(("rule_id", "family", "type", "url", "user_id", "title", "body"), "x")
    notification = Notification(
        id=NotificationId(ids.new_position(NOW - HOUR), "ref"),
        severity="info",
        **{**labels, "kind": "news", "lifetime": 86_400, **fields},
    )
    channels = {"push": push, "mail": mail}
    return Situation(
        notification, Preferences(**prefers or {}), CATALOG, channels, NOW, **facts or {}
    )


def entry(channel, outcome, record_id=None, reason=None, retry_in=None, attempts=1):
    retry_at = None if retry_in is None else NOW + retry_in * HOUR
    return Delivery(
        channel=channel,
        outcome=outcome,
        record_id=record_id,
        reason=reason,
        attempts=attempts,
        at=NOW - HOUR,
        retry_at=retry_at,
    )


def retry(channel, record_id=None, retry_in=0, attempts=1):
    return entry(channel, "retrying", record_id, "timeout", retry_in, attempts)


def summary(planned):
    """What is tried, the rest of the log, and the hours that each wait lasts."""
    return (
        [each.entry.record_id or each.entry.channel for each in planned.to_try],
        [f"{e.channel} {e.outcome} {e.reason or ''}".strip() for e in planned.untried],
        [(moment - NOW) / HOUR for moment in planned.waits],
    )


def both(verdict):
    return [], [f"push {verdict}", f"mail {verdict}"], []


GOES = (["phone", "mail"], [], [])

FIRST_PASS = {
    "every channel goes": ({}, GOES),
    "a channel that is off logs nothing": ({"mail": MAIL_OFF}, (["phone"], [], [])),
    "one with no target says so": (
        {"push": NO_PUSH},
        (["mail"], ["push skipped no_subscriptions"], []),
    ),
    "one waits while the other goes": (
        {"mail": Reach(MAIL.targets, not_before=NOW + HOUR)},
        (["phone"], [], [1]),
    ),
    "a wait that ends in quiet hours lasts until their end": (
        {
            "mail": Reach(MAIL.targets, not_before=NOW + HOUR),
            "prefers": {"quiet_hours": {"start": "12:30", "end": "15:00"}},
        },
        (["phone"], [], [3]),
    ),
    "a wait that outlasts the ttl": (
        {"mail": Reach(MAIL.targets, not_before=NOW + 23 * HOUR)},
        (["phone"], ["mail skipped expired"], []),
    ),
    "quiet hours": ({"prefers": QUIET}, ([], [], [2, 2])),
    "quiet hours outlast the ttl": (
        {"prefers": QUIET, "lifetime": 3 * 3600},
        both("suppressed expired"),
    ),
    "refused": ({"prefers": REFUSES}, both("suppressed kind_disabled")),
    "refused, in quiet hours": ({"prefers": REFUSES | QUIET}, both("suppressed kind_disabled")),
    "refused, and too late": (
        {"prefers": REFUSES, "lifetime": 60},
        both("suppressed kind_disabled"),
    ),
    "too late": ({"lifetime": 3600}, both("skipped expired")),
    "read": ({"read_at": NOW, "prefers": QUIET}, both("skipped already_read")),
    "read and deleted": ({"read_at": NOW, "deleted_at": NOW}, both("skipped deleted")),
    "read, with no kind": ({"read_at": NOW, "kind": None}, both("skipped already_read")),
    "a kind that cannot be refused": (
        {"kind": "security", "read_at": NOW, "deleted_at": NOW, "prefers": QUIET},
        GOES,
    ),
    "superseded": (
        {"facts": SUPERSEDED},
        (["mail"], ["push skipped superseded"], []),
    ),
    "superseded on one browser only": (
        {"facts": SUPERSEDED, "push": Reach([PHONE, TABLET]), "mail": MAIL_OFF},
        (["tablet"], ["push skipped superseded"], []),
    ),
    "not superseded while it waits": ({"facts": SUPERSEDED, "prefers": QUIET}, ([], [], [2, 2])),
    "superseded, and its mail over the cap": (
        {"facts": SUPERSEDED | {"is_over_the_cap": True}},
        ([], ["push skipped superseded", "mail suppressed rate_limited"], []),
    ),
    "too late, with no browser": (
        {"lifetime": 60, "push": NO_PUSH, "mail": MAIL_OFF},
        ([], ["push skipped no_subscriptions"], []),
    ),
    "over the cap": ({"facts": {"is_over_the_cap": True}}, both("suppressed rate_limited")),
    "over the cap, with no browser": (
        {"facts": {"is_over_the_cap": True}, "push": NO_PUSH},
        ([], ["push skipped no_subscriptions", "mail suppressed rate_limited"], []),
    ),
    "over the cap, a waiting channel does not go later": (
        {"facts": {"is_over_the_cap": True}, "mail": Reach(MAIL.targets, not_before=NOW + HOUR)},
        both("suppressed rate_limited"),
    ),
    "cancelled": (
        {"facts": {"is_cancelled": True}, "kind": "security"},
        both("suppressed cancelled"),
    ),
    "the sixth worker still tries": ({"facts": {"claims": 6}}, GOES),
    "six workers have died": ({"facts": {"claims": 7}}, both("rejected retries_exhausted")),
}

PUSHED = entry("push", "accepted", "phone")
MAILED = entry("mail", "accepted")

LATER_PASS = {
    "a channel starts after another has ended": (
        {"deliveries": [PUSHED]},
        (["mail"], ["push accepted"], []),
    ),
    "a channel that has ended does not start again": (
        {"deliveries": [entry("push", "skipped", reason="no_subscriptions"), retry("mail")]},
        (["mail"], ["push skipped no_subscriptions"], []),
    ),
    "only a retry that is due goes": (
        {"deliveries": [retry("push", "phone", retry_in=1), retry("mail")]},
        (["mail"], ["push retrying timeout"], [1]),
    ),
    "a retry reaches no browser that came since": (
        {"deliveries": [retry("push", "phone"), MAILED], "push": Reach([TABLET, PHONE])},
        (["phone"], ["mail accepted"], []),
    ),
    "a retry follows a rotation": (
        {"deliveries": [retry("push", "old-phone"), MAILED]},
        (["phone"], ["mail accepted"], []),
    ),
    "two endpoints that became one get one retry": (
        {"deliveries": [retry("push", "old-phone"), retry("push", "phone"), MAILED]},
        (["phone"], ["mail accepted", "push skipped subscription_ended"], []),
    ),
    "and none if either was served": (
        {"deliveries": [retry("push", "old-phone"), PUSHED, MAILED]},
        ([], ["push accepted", "mail accepted", "push skipped subscription_ended"], []),
    ),
    "the channel was turned off": (
        {"deliveries": [PUSHED, retry("mail")], "mail": MAIL_OFF},
        ([], ["push accepted", "mail skipped email_off"], []),
    ),
    "a retry waits out quiet hours": (
        {"deliveries": [retry("push", "phone"), MAILED], "prefers": QUIET},
        ([], ["mail accepted", "push retrying timeout"], [2]),
    ),
    "a retry is too late": (
        {"deliveries": [retry("push", "phone"), MAILED], "lifetime": 3600},
        ([], ["mail accepted", "push rejected expired"], []),
    ),
    "a retry is superseded": (
        {"deliveries": [retry("push", "phone"), MAILED], "facts": SUPERSEDED},
        ([], ["mail accepted", "push skipped superseded"], []),
    ),
}


@pytest.mark.parametrize("case", FIRST_PASS | LATER_PASS)
def test_the_plan(case):
    given, expected = (FIRST_PASS | LATER_PASS)[case]

    assert summary(plan(situation(**given))) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, True),
        ({"deliveries": [entry("push", "skipped", attempts=0)]}, True),
        ({"deliveries": [PUSHED]}, False),
        ({"deliveries": [retry("mail", attempts=0)]}, False),
        ({"kind": "security"}, False),
        ({"prefers": QUIET}, False),
        ({"push": NO_PUSH, "mail": MAIL_OFF}, False),
        ({"mail": MAIL_OFF, "facts": SUPERSEDED}, False),
    ],
)
def test_a_slot_is_taken_once_before_the_first_attempt_on_any_channel(given, expected):
    now = situation(**given)

    assert needs_slot(now, plan(now)) is expected


@pytest.mark.parametrize(
    ("log", "has_work_left", "status"),
    [
        ([], True, "pending"),
        (["skipped no_subscriptions"], True, "pending"),
        (["accepted", "retrying timeout"], True, "sent"),
        (["accepted", "skipped already_read"], False, "sent"),
        (["skipped no_subscriptions", "suppressed rate_limited"], False, "suppressed"),
        (["skipped superseded"], False, "suppressed"),
        (["skipped already_read"], False, "suppressed"),
        (["stale gone", "skipped deleted"], False, "suppressed"),
        (["skipped no_subscriptions"], False, "failed"),
        (["skipped expired", "rejected refused"], False, "failed"),
    ],
)
def test_the_status(log, has_work_left, status):
    parts = [each.partition(" ") for each in log]
    entries = [entry("push", outcome, reason=reason or None) for outcome, _, reason in parts]

    assert status_of(entries, has_work_left=has_work_left) == status
