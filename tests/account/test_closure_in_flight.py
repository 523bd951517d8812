"""Closure against work that is under way, against crashes, and at size."""

import itertools

import pytest
from tests.account.traces import (
    ADDRESS,
    COMMENT,
    DIGEST,
    assert_only_markers,
    broadcast,
    in_days,
    live_a_full_life,
)
from tests.support.aws_calls import ALWAYS
from tests.support.callers import ok, refusal

from pushkeep.notifications import ids
from pushkeep.table.items import encode


def close(person):
    return lambda: ok(person.delete("/account"))


def broadcast_items(stack):
    """The sender's own text and counts, and the finished pages that the receipt names."""
    items = [item for item in stack.items() if item["pk"].startswith(("broadcast#", "page#"))]
    return [item for item in items if "user_ids" not in item]


def test_queued_work_and_a_waiting_retry_send_and_write_nothing(stack, ada, sender):
    device = ada.subscribe()
    device.answer(503)
    sender.deliver(ada)
    sender.send(ada, key="queued")
    ok(ada.delete("/account"))
    stack.advance(hours=1)

    assert len(device.attempts) == 1
    assert_only_markers(stack)
    assert stack.messages("DeadLetterQueue") == []


@pytest.mark.parametrize("answer", [201, "gone", 503])
@pytest.mark.parametrize("as_broadcast", [False, True], ids=["send", "broadcast"])
def test_the_answer_to_a_push_in_flight_writes_nothing(stack, ada, sender, answer, as_broadcast):
    device = ada.subscribe()
    device.answer(answer)
    device.while_in_flight(close(ada))
    if as_broadcast:
        broadcast(sender, user_ids=["ada"])
    else:
        sender.send(ada, key="in flight")
    stack.drain()
    assert_only_markers(stack, but=broadcast_items(stack))

    stack.advance(hours=1)
    assert len(device.attempts) == 1


WORK = {
    "send": lambda stack, ada, sender: sender.post(
        "/admin/notifications",
        {"user_id": "ada", "title": "Hi", "body": "You"},
        headers={"Idempotency-Key": "once"},
    ),
    "scheduled send": lambda stack, ada, sender: sender.post(
        "/admin/notifications",
        {"user_id": "ada", "title": "Hi", "body": "You", "send_at": in_days(stack, 9)},
        headers={"Idempotency-Key": "once"},
    ),
    "broadcast": lambda stack, ada, sender: broadcast(sender, user_ids=["ada"]),
    "batch": lambda stack, ada, sender: [
        sender.post("/admin/notifications", {"user_id": "ada", **COMMENT}, headers=key)
        for key in ({"Idempotency-Key": "first"}, {"Idempotency-Key": "second"})
    ],
    "digest": lambda stack, ada, sender: [
        ada.sign_in(email=ADDRESS, email_verified=True),
        ada.patch("/preferences/me", DIGEST | {"digest_at": "12:01"}),
        sender.post("/admin/notifications", {"user_id": "ada", "title": "Hi", "body": "You"}),
        stack.advance(minutes=2),
    ],
    "subscribe": lambda stack, ada, sender: ada.post(
        "/webpush/subscribe", {"subscription": stack.device().subscription, "request_id": "r"}
    ),
    "preferences": lambda stack, ada, sender: ada.put(
        "/preferences/me", {"max_per_day": 5, "email": "ada@shop.example"}
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("work", WORK)
def test_a_closure_before_any_store_call_of_other_work_leaves_only_markers(stack, sender, work):
    for nth in itertools.count(1):
        stack.reset()
        ada = stack.participant(alias="ada")
        ada.subscribe()
        race = stack.calls.before(service="dynamodb", nth=nth, run=close(ada))
        WORK[work](stack, ada, sender)
        stack.drain()
        if not race.fired:
            break
        counters = [item for item in stack.items() if item["pk"].startswith(("mailbox#", "sched"))]
        assert_only_markers(stack, but=broadcast_items(stack) + counters)
        stack.check_nothing_went_wrong()
    assert nth > 3


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["kill", "fail"])
def test_erasure_resumes_by_itself_whichever_call_it_stops_after(stack, sender, failure):
    resumed = 0
    for nth in itertools.count(1):
        stack.reset()
        ada = stack.participant(alias="ada")
        sender.send("ada", key="once", send_at=in_days(stack, 1))
        ada.subscribe()
        crash = getattr(stack.calls, failure)(service="dynamodb", nth=nth, after=True)
        response = ada.delete("/account")
        if not crash.fired:
            break
        if ada.get("/account/closure").status_code == 404:  # It stopped before its first write.
            assert response.status_code >= 500
            continue
        resumed += 1
        stack.lose_messages()
        stack.advance(minutes=5)
        assert ok(ada.get("/account/closure"))["status"] == "complete"
        assert_only_markers(stack)
    assert resumed > 5


def test_an_unfinished_erasure_says_so_and_already_hides_everything(stack, ada, admin):
    device = live_a_full_life(stack, ada, admin)
    admin.send(ada)
    outage = stack.calls.fail("BatchWriteItem", times=ALWAYS)
    receipt = ok(ada.delete("/account"))
    stack.drain()

    assert receipt["status"] == ok(ada.get("/account/closure"))["status"] == "in_progress"
    assert "erased" not in {each["state"] for each in receipt["stores"]}
    assert (ada.inbox(), ada.records(), len(device.attempts)) == ([], [], 1)
    send = admin.post("/admin/notifications", {"user_id": "ada", "title": "Hi", "body": "You"})
    assert refusal(send) == (410, "account_closed")

    # The marker must not lapse while there is something left to erase.
    stack.skip(days=40)
    stack.timeline.delete_expired()
    assert ok(ada.get("/account/closure"))["status"] == "in_progress"
    outage.remove()
    stack.advance(minutes=20)
    assert {item["sk"] for item in stack.items()} <= {"state"}


def test_items_that_dynamodb_leaves_unprocessed_are_deleted_too(stack, ada, sender):
    sender.deliver(ada)
    throttled = stack.calls.intercept(
        "BatchWriteItem", run=lambda call, _: {"UnprocessedItems": call.params["RequestItems"]}
    )
    assert ok(ada.delete("/account"))["status"] == "complete"
    assert throttled.fired
    assert_only_markers(stack)


@pytest.mark.slow
def test_10_000_notifications_are_erased_in_turns_that_fit_their_timeouts(stack, ada, sender):
    ada.subscribe()
    sender.deliver(ada, key="the model")
    (model,) = [item for item in stack.items() if item["sk"].startswith("note#")]
    with stack.aws.lock:
        for _ in range(10_000):
            copy = model | {"sk": f"note#{ids.new_position(stack.now)}"}
            stack.aws.dynamodb.put_item(stack.table_name, encode(copy))

    # As if each batch took half a second, one after another: 200 seconds in all.
    spent = {}

    def slowly(call, proceed):
        with stack.aws.lock:
            stack.skip(0.5)
            spent[call.invocation] = spent.get(call.invocation, 0) + 0.5
        return proceed()

    stack.calls.intercept("BatchWriteItem", run=slowly, times=ALWAYS)
    assert ok(ada.delete("/account"))["status"] == "in_progress"
    stack.advance(minutes=15)

    assert ok(ada.get("/account/closure"))["status"] == "complete"
    assert_only_markers(stack)
    timeouts = {"CloseAccount": 29, "DoChores": 120}
    assert len(spent) > 2
    assert all(seconds < timeouts[each.function_name] for each, seconds in spent.items())
    assert len(stack.calls.matching("BatchWriteItem")) <= 10_000 / 25 + 5
