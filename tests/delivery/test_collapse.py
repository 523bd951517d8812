"""Of the pushes with one collapse key, an older one never follows a newer one."""

from datetime import timedelta

import pytest
from tests.broadcasts.crowd import broadcast
from tests.mail.mailbox import logged, reader
from tests.support.callers import ok

KEY = {"collapse_key": "ride-7"}
SUPERSEDED = ("skipped", "superseded")
QUIET = {"start": "11:00", "end": "13:00"}


def titles(device):
    return [push.json["title"] for push in device.pushes]


def used_today(stack, person):
    return ok(stack.admin().get(f"/admin/participants/{person.subject}"))["used_today"]


def in_minutes(stack, minutes):
    return (stack.now + timedelta(minutes=minutes)).isoformat()


@pytest.mark.parametrize("older_is_a_broadcast", [False, True])
def test_a_retry_does_not_follow_a_newer_push(stack, ada, device, sender, older_is_a_broadcast):
    device.answer(503)
    if older_is_a_broadcast:
        broadcast(stack, [ada], title="Driver is near", **KEY)
    else:
        sender.send(ada, title="Driver is near", **KEY)
    stack.drain()
    sender.deliver(ada, title="Ride cancelled", **KEY)
    stack.advance(minutes=1)

    report = sender.report(ada.inbox()[1])
    assert (titles(device), len(device.attempts)) == (["Ride cancelled"], 2)
    assert (report["status"], logged(report, "webpush")) == ("suppressed", (*SUPERSEDED, 1))


def test_a_message_that_comes_out_of_order_is_not_pushed(stack, ada, device, sender):
    sender.send(ada, title="Older", **KEY)
    overtaken = stack.receive()
    broadcast(stack, [ada], title="Newer", **KEY)
    stack.drain()
    stack.handle(overtaken)

    assert titles(device) == ["Newer"]


def test_a_newer_one_that_comes_after_the_plan_still_stops_the_push(stack, ada, device, sender):
    def send_the_newer():
        sender.send(ada, title="Newer", **KEY)
        assert stack.handle(stack.receive()) == []

    broadcast(stack, [ada], title="Older", **KEY)
    stack.calls.after("UpdateItem", where=lambda call: "#cap" in str(call), run=send_the_newer)
    stack.drain()

    assert titles(device) == ["Newer"]
    assert logged(sender.report(ada.inbox()[1]), "webpush") == (*SUPERSEDED, 0)


@pytest.mark.parametrize(("withdrawn", "left"), [(0, "1"), (1, "0")])
def test_either_of_two_that_wait_can_be_withdrawn(stack, sender, withdrawn, left):
    person = reader(stack, quiet_hours=QUIET)
    device = person.subscribe()
    sent = [sender.send(person, title=str(number), **KEY) for number in range(2)]
    stack.drain()
    ok(sender.delete(f"/admin/notifications/{sent[withdrawn]['id']}"), 204)
    stack.advance(hours=2)

    assert titles(device) == [mail["subject"] for mail in stack.mail] == [left]


def test_a_browser_that_the_newer_one_is_not_for_keeps_the_older(stack, ada, sender):
    north, everywhere = ada.subscribe(community_id="north"), ada.subscribe()
    sender.send(ada, title="Older", **KEY)
    sender.send(ada, title="Newer", community_id="south", **KEY)
    stack.drain()

    assert (titles(north), titles(everywhere)) == (["Older"], ["Newer"])


def test_no_slot_is_left_for_a_newer_one_that_needs_none(stack, sender):
    person = reader(stack, max_per_day=1)
    older = sender.send(person, **KEY)
    sender.send(person, kind="security", **KEY)
    stack.handle(stack.receive(count=1))

    assert logged(sender.report(older)) == ("accepted", None, 1)


def test_of_five_that_waited_only_the_newest_goes_and_takes_a_slot(stack, ada, device, sender):
    ada.prefer(quiet_hours=QUIET)
    sent = [sender.deliver(ada, title=str(number), **KEY) for number in range(5)]
    stack.advance(hours=2)

    assert (titles(device), used_today(stack, ada), len(ada.inbox())) == (["4"], 1, 5)
    assert {logged(sender.report(each), "webpush") for each in sent[:4]} == {(*SUPERSEDED, 0)}


def test_the_older_ones_mail_leaves_the_newest_its_slot(stack, sender):
    person = reader(stack, max_per_day=2)
    device = person.subscribe()
    for number in range(4):
        sender.send(person, title=str(number), **KEY)
    for record in stack.receive():
        stack.handle([record])

    assert titles(device) == ["3"]
    assert [mail["subject"] for mail in stack.mail] == ["0", "3"]


def test_what_is_not_due_withdrawn_or_under_another_key_supersedes_nothing(
    stack, ada, device, bob, sender
):
    sender.send(ada, title="Wanted", **KEY)
    waiting = stack.receive()
    sender.send(ada, send_at=in_minutes(stack, 10), **KEY)
    withdrawn = sender.send(ada, **KEY)
    ok(sender.delete(f"/admin/notifications/{withdrawn['id']}"), 204)
    sender.send(ada, collapse_key="ride-8")
    sender.send(bob, **KEY)
    stack.handle(waiting)

    assert titles(device) == ["Wanted"]


def test_of_those_scheduled_for_one_time_the_last_accepted_goes(stack, ada, device, sender):
    send_at = in_minutes(stack, 10)
    for number in range(8):
        sender.send(ada, title=str(number), send_at=send_at, **KEY)
    stack.advance(minutes=11)

    assert titles(device) == ["7"]


@pytest.mark.parametrize("alias_first", [True, False])
def test_a_key_holds_across_an_alias_and_its_subject(stack, ada, sender, alias_first):
    names = ["ada", ada.subject] if alias_first else [ada.subject, "ada"]
    for name, title in zip(names, ["Older", "Newer"], strict=True):
        sender.send(name, title=title, **KEY)
    device = ada.subscribe()
    stack.drain()

    assert titles(device) == ["Newer"]


def test_the_tag_follows_the_key_else_the_id(stack, ada, device, sender):
    ada.prefer(max_per_day=4)
    sent = [sender.deliver(ada, collapse_key=key) for key in ("ride-7", "ride-7", "ride-8", None)]

    first, second, other, plain = (push.json["tag"] for push in device.pushes)
    assert first == second != other
    assert "ride" not in first
    assert plain == sent[3]["id"]
