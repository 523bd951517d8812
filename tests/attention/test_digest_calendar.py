"""When a digest is due, as a plain function."""

from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushkeep.digests.calendar import moved_slot, next_slot, served_by
from pushkeep.participants.preferences import Preferences, QuietHours

ZONES = [
    *("Europe/Rome", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"),
    *("Pacific/Kiritimati", "Pacific/Pago_Pago", "America/Santiago"),
]


def wanting(timezone, digest_at=None, period="daily"):
    return Preferences(email_digest=period, timezone=timezone, digest_at=digest_at)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("digest_at", ["00:00", "02:30", "08:00"])
@pytest.mark.parametrize(("period", "days"), [("daily", 1), ("weekly", 7)])
def test_a_year_has_one_in_each_period(zone, digest_at, period, days):
    preferences = wanting(zone, digest_at, period)
    slots = [next_slot(preferences, utc("2030-01-01"), None)]
    while slots[-1].at.year == 2030:
        slots.append(next_slot(preferences, slots[-1].at, slots[-1]))
    dates = [slot.at.astimezone(preferences.zone).date() for slot in slots]
    assert {(later - earlier).days for earlier, later in pairwise(dates)} == {days}
    assert period == "daily" or dates[0].weekday() == 0


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("2030-03-30T07:00", "2030-03-31T01:30"),  # 02:30 is skipped, so 03:30
        ("2030-10-26T07:00", "2030-10-27T00:30"),  # 02:30 comes twice, so the first
    ],
)
def test_a_time_that_daylight_saving_skips_or_repeats(after, expected):
    assert next_slot(wanting("Europe/Rome", "02:30"), utc(after), None).at == utc(expected)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (wanting("Europe/Rome", "18:00"), "2030-01-16T17:00"),
        (wanting("America/New_York"), "2030-01-16T13:00"),
        (wanting("Pacific/Honolulu"), "2030-01-16T18:00"),
        (wanting("Asia/Tokyo"), "2030-01-15T23:00"),
        (wanting("Europe/Rome", period="weekly"), "2030-01-21T07:00"),
    ],
)
def test_a_change_after_the_mornings_digest_brings_the_next_days(now, expected):
    sent = next_slot(wanting("Europe/Rome"), utc("2030-01-15"), None)
    assert sent.at == utc("2030-01-15T07:00")
    assert next_slot(now, sent.at + timedelta(minutes=5), sent).at == utc(expected)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (wanting("Europe/Rome", period="weekly"), "2030-01-21T13:00"),  # past there: as it was
        (wanting("America/Los_Angeles", period="weekly"), "2030-01-21T16:00"),
        (wanting("America/New_York", "06:00", period="weekly"), "2030-01-28T11:00"),  # by choice
    ],
)
def test_a_journey_an_hour_before_it_skips_no_week(now, expected):
    pending = next_slot(wanting("America/New_York", period="weekly"), utc("2030-01-16"), None)
    assert moved_slot(now, utc("2030-01-21T12:00"), None, pending).at == utc(expected)


@pytest.mark.parametrize(
    ("quiet_hours", "sent_at", "expected"),
    [
        (None, "2030-01-16T00:40", "2030-01-16T21:00"),
        (None, "2030-01-16T20:50", "2030-01-17T21:00"),
        (QuietHours(start="20:00", end="10:00"), "2030-01-16T10:00", "2030-01-16T21:00"),
    ],
)
def test_a_late_one_is_not_followed_at_once_by_the_next(quiet_hours, sent_at, expected):
    preferences = wanting("UTC", "21:00").model_copy(update={"quiet_hours": quiet_hours})
    served = served_by(next_slot(preferences, utc("2030-01-15"), None), utc(sent_at), preferences)
    assert next_slot(preferences, utc(sent_at), served).at == utc(expected)


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(ZONES), st.integers(0, 23)), min_size=2, max_size=8))
def test_a_traveller_never_gets_two_in_a_day_nor_waits_three(stops):
    last = None
    for zone, hour in stops:
        preferences = wanting(zone, f"{hour:02}:00")
        slot = next_slot(preferences, last.at if last else utc("2030-03-28"), last)
        if last:
            assert date.fromisoformat(slot.day) > date.fromisoformat(last.day)
            assert slot.day > last.at.astimezone(preferences.zone).date().isoformat()
            assert slot.at - last.at < timedelta(days=3)
        last = slot
