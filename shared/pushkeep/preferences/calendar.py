"""A participant's day and quiet hours, on their own wall clock."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pushkeep.participants.preferences import Preferences, QuietHours

MINUTE = timedelta(minutes=1)


def end_of_day(moment: datetime, zone: ZoneInfo) -> datetime:
    tomorrow = moment.astimezone(zone).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), zone).astimezone(UTC)


def quiet_until(now: datetime, hours: QuietHours | None, zone: ZoneInfo) -> datetime | None:
    """When the quiet hours that `now` falls in end; None outside them."""
    if hours is None:
        return None
    start = time.fromisoformat(hours.start)
    end = time.fromisoformat(hours.end)

    def is_quiet(moment: datetime) -> bool:
        wall = moment.astimezone(zone).time()
        return start <= wall < end if start < end else not end <= wall < start

    if not is_quiet(now):
        return None
    # Walking real minutes is right also when daylight saving skips or repeats the end time.
    moment = now.replace(second=0, microsecond=0)
    while is_quiet(moment):
        moment += MINUTE
    return moment


def ends_sooner(old: Preferences, new: Preferences, now: datetime) -> bool:
    """Whether something may be waiting for longer than the new preferences ask."""
    old_end = quiet_until(now, old.quiet_hours, old.zone) or now
    new_end = quiet_until(now, new.quiet_hours, new.zone) or now
    return new_end < old_end
