"""What the person does while a notification waits for their quiet hours."""

import pytest
from tests.broadcasts.crowd import broadcast
from tests.mail.mailbox import logged, reader
from tests.support.callers import ok


def until(end):
    """The stack's clock starts at noon."""
    return {"start": "11:00", "end": end}


@pytest.fixture
def sleeper(stack):
    person = reader(stack, quiet_hours=until("20:00"))
    person.device = person.subscribe()
    return person


def arrivals(stack, person):
    return len(person.device.pushes), len(stack.mail)


def pass_two_minutes(stack):
    """As on AWS, where the sweep runs each minute and not when something falls due."""
    for step in range(1, 25):
        stack.drain()
        stack.skip(5)
        if step % 12 == 0:
            stack.sweep()
    stack.drain()


@pytest.mark.parametrize(("method", "reason"), [("PUT", "already_read"), ("DELETE", "deleted")])
def test_what_was_read_or_deleted_does_not_go_out(stack, sleeper, sender, admin, method, reason):
    sent = sender.deliver(sleeper, kind="news")
    assert sleeper.request(method, f"/notifications/{sent['id']}").status_code in (200, 204)
    stack.advance(hours=9)

    report = sender.report(sent)
    assert (report["status"], arrivals(stack, sleeper)) == ("suppressed", (0, 0))
    assert logged(report) == logged(report, "webpush") == ("skipped", reason, 0)
    assert ok(admin.get(f"/admin/participants/{sleeper.subject}"))["used_today"] == 0


def test_a_kind_that_cannot_be_refused_goes_although_it_was_read(stack, sleeper, sender):
    sent = sender.send(sleeper, kind="security")
    ok(sleeper.put(f"/notifications/{sent['id']}"))
    stack.drain()

    assert arrivals(stack, sleeper) == (1, 1)


def test_a_refused_kind_is_suppressed_at_once(sleeper, sender):
    sleeper.prefer(enabled_notification_kinds=[])
    report = sender.deliver(sleeper, kind="news")

    assert (report["status"], logged(report)) == ("suppressed", ("suppressed", "kind_disabled", 0))


@pytest.mark.parametrize(
    "change", [{"quiet_hours": None}, {"quiet_hours": until("11:30")}, {"timezone": "Asia/Tokyo"}]
)
def test_ending_the_hours_releases_sends_and_broadcasts(stack, sleeper, sender, change):
    sender.send(sleeper)
    broadcast(stack)
    stack.drain()
    sleeper.prefer(**change)
    pass_two_minutes(stack)

    assert arrivals(stack, sleeper) == (2, 2)


def test_an_operators_change_releases_it_even_if_the_message_is_lost(stack, sleeper, admin):
    admin.deliver(sleeper)
    change = {"max_per_day": 3, "quiet_hours": None}
    ok(admin.put(f"/admin/participants/{sleeper.subject}/preferences", change))
    stack.lose_messages()
    pass_two_minutes(stack)

    assert arrivals(stack, sleeper) == (1, 1)


def test_shortened_hours_release_it_at_their_new_end(stack, sleeper, sender):
    sender.deliver(sleeper)
    sleeper.prefer(quiet_hours=until("13:00"))

    stack.advance(minutes=59)
    assert arrivals(stack, sleeper) == (0, 0)
    stack.advance(minutes=2)
    assert arrivals(stack, sleeper) == (1, 1)


def test_a_worker_that_read_the_old_hours_does_not_keep_it_waiting(stack, sleeper, sender):
    def turn_them_off():
        sleeper.prefer(quiet_hours=None)
        assert stack.handle(stack.receive("ChoreQueue")) == []

    sender.send(sleeper)
    stack.calls.after("Query", function="Deliver", run=turn_them_off)
    stack.drain()
    assert arrivals(stack, sleeper) == (0, 0)
    pass_two_minutes(stack)

    assert arrivals(stack, sleeper) == (1, 1)


def test_a_schedule_and_a_retry_keep_their_times(stack, ada, sender):
    device = ada.subscribe()
    device.answer("throttled")  # for 120 seconds
    sender.deliver(ada, title="Retried")
    sender.send(ada, title="Scheduled", send_at="2030-01-15T15:00:00Z")
    ada.prefer(quiet_hours=until("20:00"))
    ada.prefer(quiet_hours=None)

    stack.advance(100)
    assert len(device.attempts) == 1
    stack.advance(hours=2)
    assert [push.json["title"] for push in device.pushes] == ["Retried"]


def test_another_change_starts_no_job(stack, sleeper):
    sleeper.prefer(lang="it", quiet_hours=until("21:00"))

    assert stack.messages("ChoreQueue") == []
