"""Quiet hours and the day of the cap, on the participant's own clock."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from tests.mail.mailbox import logged, reader
from tests.support.callers import ok

from pushkeep.participants.preferences import QuietHours
from pushkeep.preferences.calendar import quiet_until


def go_to(stack, moment, seconds=0):
    stack.advance((datetime.fromisoformat(moment) - stack.now).total_seconds() + seconds)


def sleeper(stack, hours="22:00-07:00", zone="Europe/Rome", **preferences):
    start, end = hours.split("-")
    person = reader(stack, timezone=zone, quiet_hours={"start": start, "end": end}, **preferences)
    return person, person.subscribe()


# Rome's clocks go from 02:00 to 03:00 on 31 March 2030, and from 03:00 to 02:00 on 27 October.
@pytest.mark.parametrize(
    ("zone", "hours", "sent", "arrives"),
    [
        ("Europe/Rome", "22:00-07:00", "2030-01-15T22:00+01:00", "2030-01-16T07:00+01:00"),
        ("Europe/Rome", "22:00-07:00", "2030-01-16T00:30+01:00", "2030-01-16T07:00+01:00"),
        ("Europe/Rome", "22:00-07:00", "2030-03-30T23:00+01:00", "2030-03-31T07:00+02:00"),
        ("Europe/Rome", "22:00-07:00", "2030-10-26T23:00+02:00", "2030-10-27T07:00+01:00"),
    ],
)
def test_pushes_and_mail_wait_until_quiet_hours_end(stack, zone, hours, sent, arrives):
    go_to(stack, sent, 1)
    person, device = sleeper(stack, hours, zone)
    assert stack.sender().deliver(person)["status"] == "pending"
    assert len(person.inbox()) == 1

    go_to(stack, arrives, -2)
    assert (device.attempts, stack.mail) == ([], [])
    stack.advance(5)
    assert (len(device.pushes), len(stack.mail)) == (1, 1)


@pytest.mark.parametrize(
    ("zone", "hours", "now", "end"),
    [
        ("Asia/Kathmandu", "13:00-15:10", "2030-01-16T14:00+05:45", "2030-01-16T15:10+05:45"),
        # An end that the clock skips, and one that it shows twice.
        ("Europe/Rome", "22:00-02:30", "2030-03-30T23:00+01:00", "2030-03-31T03:00+02:00"),
        ("Europe/Rome", "22:00-02:30", "2030-10-26T23:00+02:00", "2030-10-27T02:30+02:00"),
        ("Europe/Rome", "22:00-02:30", "2030-10-27T02:10+01:00", "2030-10-27T02:30+01:00"),
    ],
)
def test_they_end_by_the_wall_clock(zone, hours, now, end):
    quiet = QuietHours(start=hours[:5], end=hours[6:])
    until = quiet_until(datetime.fromisoformat(now), quiet, ZoneInfo(zone))

    assert until == datetime.fromisoformat(end)


@pytest.mark.parametrize("moment", ["2030-01-15T21:59:50+01:00", "2030-01-16T07:00:01+01:00"])
def test_nothing_waits_just_outside_them(stack, moment):
    go_to(stack, moment)
    person, _ = sleeper(stack)

    assert stack.sender().deliver(person)["status"] == "sent"


@pytest.fixture
def night(stack):
    go_to(stack, "2030-01-15T23:00+01:00")


@pytest.mark.usefixtures("night")
def test_a_ttl_that_ends_within_them_suppresses_it(stack):
    person, device = sleeper(stack)
    report = stack.sender().deliver(person, ttl=3600)
    stack.advance(days=1)

    assert report["status"] == "suppressed"
    assert {(e["outcome"], e["reason"]) for e in report["deliveries"]} == {
        ("suppressed", "expired")
    }
    assert (device.attempts, stack.mail) == ([], [])


@pytest.mark.usefixtures("night")
def test_a_kind_that_is_not_editable_passes(stack):
    person, device = sleeper(stack)
    stack.sender().deliver(person, kind="security")

    assert (len(device.pushes), len(stack.mail)) == (1, 1)


@pytest.mark.usefixtures("night")
def test_what_waits_can_be_withdrawn_and_is_judged_again_in_the_morning(stack):
    person, device = sleeper(stack)
    sender = stack.sender()
    withdrawn = sender.deliver(person, title="Withdrawn")
    sender.deliver(person, title="Refused", kind="news")
    sender.deliver(person, title="Wanted", kind="orders")
    assert sender.delete(f"/admin/notifications/{withdrawn['id']}").status_code == 204
    person.prefer(enabled_notification_kinds=["orders"])
    stack.advance(hours=9)

    assert [push.json["title"] for push in device.pushes] == ["Wanted"]


def test_a_retry_that_falls_within_them_waits_too(stack):
    go_to(stack, "2030-01-15T21:59:58+01:00")
    person, device = sleeper(stack)
    device.answer(500)
    stack.sender().deliver(person)

    go_to(stack, "2030-01-16T06:59+01:00")
    assert len(device.attempts) == 1
    stack.advance(minutes=2)
    assert (len(device.pushes), len(stack.mail)) == (1, 1)


@pytest.mark.parametrize(
    ("zone", "sent", "midnight"),
    [
        ("Asia/Tokyo", "2030-01-15T22:00+09:00", "2030-01-16T00:00+09:00"),
        ("America/Lima", "2030-01-15T10:00-05:00", "2030-01-16T00:00-05:00"),
        ("Europe/Rome", "2030-03-31T00:30+01:00", "2030-04-01T00:00+02:00"),
        ("Europe/Rome", "2030-10-27T00:30+02:00", "2030-10-28T00:00+01:00"),
    ],
)
def test_the_cap_opens_at_local_midnight(stack, zone, sent, midnight):
    go_to(stack, sent)
    person = reader(stack, timezone=zone, max_per_day=1)
    statuses = [stack.sender().deliver(person)["status"]]
    for seconds in (-2, 2):
        go_to(stack, midnight, seconds)
        statuses.append(stack.sender().deliver(person)["status"])

    assert statuses == ["sent", "suppressed", "sent"]


def test_changing_time_zone_does_not_reset_the_cap(stack):
    person = reader(stack, max_per_day=1)
    stack.sender().deliver(person)
    # By 16:00 UTC, Tokyo has passed a midnight; Kiritimati was on another date from the start.
    stack.advance(hours=4)
    person.sign_in()
    for zone in ("Asia/Tokyo", "Pacific/Kiritimati", "Pacific/Pago_Pago", None):
        person.prefer(timezone=zone)
        assert logged(stack.sender().deliver(person)) == ("suppressed", "rate_limited", 0)
    assert len(stack.mail) == 1

    go_to(stack, "2030-01-16T00:00:02Z")
    assert stack.sender().deliver(person)["status"] == "sent"


def test_a_time_in_another_form_is_told_the_right_one(ada):
    for end in ["7:00", "07:00:00", "24:00", "7 am", "07:00\n"]:
        body = {"max_per_day": 3, "quiet_hours": {"start": "22:00", "end": end}}
        (fault,) = ok(ada.put("/preferences/me", body), 422)["detail"]
        assert (fault["loc"][-1], fault["msg"]) == ("end", "must be HH:MM, from 00:00 to 23:59")
