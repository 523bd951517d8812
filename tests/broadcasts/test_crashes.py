"""Workers that die, and messages that are lost or come twice."""

import threading
from datetime import timedelta

import pytest
from tests.broadcasts.crowd import broadcast, crowd, entries, progress, pushes
from tests.support.harness import at_once


def writes_pages(call):
    return "user_ids" in str(call.params)


def survive_a_killed_fan_out(stack, size):
    people = crowd(stack, size)
    sent = broadcast(stack)
    # It dies with a step's pages written and not queued, and again before a later step is written.
    faults = [
        stack.calls.kill(function="DoChores", where=writes_pages, after=True),
        stack.calls.kill(function="DoChores", where=writes_pages, nth=3),
    ]
    listing, pages = stack.receive("ChoreQueue"), []
    for _ in faults:
        assert stack.handle(listing) != []
        pages += stack.receive("BulkQueue")
        stack.skip(minutes=3)
    at_once(lambda: stack.handle(pages), lambda: stack.handle(pages))
    assert [fault.fired for fault in faults] == [1, 1]
    assert 0 < sum(pushes(people)) < size
    assert progress(stack, sent)[0] == "running"

    stack.handle(listing * 2)
    stack.sweep()
    while records := stack.receive("BulkQueue"):
        stack.handle(records * 2)
    stack.advance(minutes=30)
    stack.handle(listing)
    stack.handle(pages)
    stack.drain()

    assert entries(stack, people) == pushes(people) == [1] * size
    assert progress(stack, sent) == ("done", {"recipients": size, "sent": size})
    assert stack.messages("DeadLetterQueue") == []


@pytest.mark.usefixtures("small_pages")
def test_a_killed_fan_out_gives_each_one_entry_and_one_push(stack):
    survive_a_killed_fan_out(stack, 16)


@pytest.mark.slow
def test_a_killed_fan_out_gives_each_of_a_thousand_one_entry_and_one_push(stack):
    survive_a_killed_fan_out(stack, 1000)


@pytest.mark.slow
def test_a_page_killed_at_any_call_repeats_only_a_push_whose_answer_was_lost(stack):
    stack.set(DEFAULT_MAX_PER_DAY=100, MAX_PER_DAY_LIMIT=100)
    (person,) = crowd(stack, 1)
    accepted, kills = person.device.pushes, 0
    for nth in range(1, 30):
        accepted.clear()
        sent = broadcast(stack, [person])
        fault = stack.calls.kill(service="dynamodb", function="DeliverBulk", nth=nth, after=True)
        stack.drain()
        logged = all("deliveries" in item for item in stack.items() if "inbox" in item)
        lost = 0 if logged else len(accepted)
        stack.advance(minutes=16)

        assert entries(stack, [person]) == [nth]
        assert len(accepted) == 1 + lost
        status, counts = progress(stack, sent)
        assert (status, counts["recipients"]) == ("done", 1)
        if not fault.fired:
            break
        kills += 1
    assert 5 < kills < 29


def test_a_failed_write_for_one_recipient_repeats_nobody_elses_push(stack):
    people = crowd(stack, 5)
    sent = broadcast(stack, people)
    stack.calls.fail("PutItem", function="DeliverBulk", nth=2)
    stack.drain()
    assert (sum(pushes(people)), progress(stack, sent)) == (4, ("running", {}))

    stack.advance(minutes=2)
    assert entries(stack, people) == pushes(people) == [1] * 5
    assert progress(stack, sent) == ("done", {"recipients": 5, "sent": 5})


def test_a_worker_that_dies_on_a_pages_last_entry_repeats_no_push(stack):
    people = crowd(stack, 5)
    broadcast(stack, people)
    fault = stack.calls.kill("PutItem", function="DeliverBulk", nth=5)
    stack.drain()
    stack.advance(minutes=16)

    assert fault.fired == 1
    assert entries(stack, people) == pushes(people) == [1] * 5


def test_an_answer_is_logged_while_another_of_its_page_is_awaited(stack):
    people, logged = crowd(stack, 2), threading.Event()
    waits = []
    stack.calls.after(
        "UpdateItem", where=lambda call: "deliveries" in str(call.params), run=logged.set
    )
    people[0].device.while_in_flight(lambda: waits.append(logged.wait(5)))
    broadcast(stack, people)
    stack.drain()

    assert waits == [True]


@pytest.mark.parametrize("listed", [True, False])
def test_it_goes_out_although_sqs_takes_no_message_at_first(stack, listed):
    people = crowd(stack, 1)
    stack.calls.fail("SendMessageBatch", function="CreateBroadcast")
    stack.calls.fail("SendMessageBatch", function="DoChores")
    sent = broadcast(stack, people if listed else None)
    stack.advance(minutes=3)

    assert (progress(stack, sent)[0], pushes(people)) == ("done", [1])


def test_a_sweep_during_the_request_drops_no_page(stack):
    people = crowd(stack, 1)

    def two_seconds_pass():
        stack.advance(2)

    stack.calls.before("TransactWriteItems", function="CreateBroadcast", run=two_seconds_pass)
    sent = broadcast(stack, people, send_at=(stack.now + timedelta(seconds=1)).isoformat())
    stack.drain()

    assert (progress(stack, sent)[0], pushes(people)) == ("done", [1])
