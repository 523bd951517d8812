"""Sends with an Idempotency-Key."""

from datetime import timedelta

import pytest
from tests.support.callers import ok, refusal
from tests.support.harness import at_once

BODY = {"user_id": "ada", "rule_id": "order_shipped", "facts": {"number": 1, "carrier": "Post"}}


def send(sender, body=BODY, key="order-1", **options):
    return sender.post("/admin/notifications", body, headers={"Idempotency-Key": key}, **options)


def test_a_repeat_is_200_with_the_same_notification_and_pushes_nothing(stack, ada, sender):
    device = ada.subscribe()
    first = ok(send(sender), 202)
    assert ok(send(sender)) == first
    stack.drain()
    stack.skip(hours=23, minutes=59)

    assert ok(send(sender)) == first | {"status": "sent"}

    stack.drain()
    assert (len(device.pushes), len(ada.inbox())) == (1, 1)


def test_racing_repeats_make_one_notification_and_one_push(stack, ada, sender):
    device = ada.subscribe()

    answers = at_once(*[lambda: send(sender)] * 8)

    stack.drain()
    assert sorted(each.status_code for each in answers) == [200] * 7 + [202]
    assert {each.json["id"] for each in answers} == {each["id"] for each in ada.inbox()}
    assert len(device.pushes) == len(ada.inbox()) == 1


def test_a_repeat_that_overtakes_the_first_request_agrees_with_it(stack, ada, sender):
    answers = []
    stack.calls.after("PutItem", run=lambda: answers.append(send(sender)))

    answers.append(send(sender))

    assert [each.status_code for each in answers] == [202, 200]
    assert [answers[0].json] == [answers[1].json] == ada.inbox()


def test_the_same_key_with_another_body_is_a_conflict(ada, sender):
    ok(send(sender), 202)

    for change in ({"user_id": "bob"}, {"facts": {"number": 2, "carrier": "Post"}}, {"ttl": 5}):
        assert refusal(send(sender, BODY | change)) == (409, "idempotency_conflict")
    assert len(ada.inbox()) == 1


def test_of_two_racing_bodies_one_wins(ada, sender):
    answers = at_once(lambda: send(sender), lambda: send(sender, BODY | {"ttl": 5}))

    assert sorted(each.status_code for each in answers) == [202, 409]
    assert len(ada.inbox()) == 1


def test_the_order_of_fields_does_not_make_another_body(sender):
    ok(send(sender), 202)
    reordered = {"facts": {"carrier": "Post", "number": 1}, "rule_id": "order_shipped"}

    assert send(sender, reordered | {"user_id": "ada"}).status_code == 200


def test_keys_are_per_client_and_optional(stack, ada, sender):
    ok(send(sender), 202)
    ok(send(stack.sender("billing")), 202)
    ok(send(sender, key="order-2"), 202)
    for _ in range(2):
        ok(sender.post("/admin/notifications", BODY), 202)

    assert len(ada.inbox()) == 5


def test_a_key_is_free_again_after_24_hours_though_still_stored(stack, sender):
    first = ok(send(sender), 202)
    stack.skip(hours=24, seconds=2)

    second = ok(send(sender, BODY | {"ttl": 5}), 202)

    assert second["id"] != first["id"]
    assert ok(send(sender, BODY | {"ttl": 5}))["id"] == second["id"]


def test_a_refused_request_does_not_use_up_its_key(sender):
    ok(send(sender, BODY | {"facts": {}}), 422)

    assert send(sender).status_code == 202


def test_a_repeat_finds_the_first_although_the_participant_has_changed(ada, sender):
    first = ok(send(sender), 202)
    ada.prefer(lang="it")
    ada.delete(f"/notifications/{first['id']}")

    repeat = ok(send(sender))

    assert (repeat["id"], repeat["title"], ada.inbox()) == (first["id"], first["title"], [])


def test_a_repeat_finds_the_first_although_its_rule_has_gone(stack, sender):
    first = ok(send(sender), 202)

    stack.use_catalog({"rules": {}})

    assert ok(send(sender)) == first
    ok(send(sender, key="order-2"), 422)
    ok(send(sender, BODY | {"ttl": 5}), 422)


@pytest.mark.parametrize("write", [1, 2])
@pytest.mark.parametrize("took_effect", [False, True])
def test_a_repeat_finishes_a_request_that_failed_halfway(stack, ada, sender, write, took_effect):
    device = ada.subscribe()
    stack.calls.fail("PutItem", function="Send", nth=write, after=took_effect)
    assert send(sender).status_code == 503

    assert send(sender).status_code in (200, 202)

    stack.advance(minutes=2)
    assert (len(device.pushes), len(ada.inbox())) == (1, 1)


@pytest.mark.parametrize("ahead", [None, 30])
def test_the_ttl_runs_from_the_request_that_was_accepted(stack, ada, sender, ahead):
    device = ada.subscribe()
    send_at = ahead and (stack.now + timedelta(seconds=ahead)).isoformat()
    body = BODY | {"ttl": 60, "send_at": send_at}
    stack.calls.fail("PutItem", function="Send", nth=2)
    assert send(sender, body).status_code == 503
    stack.skip(90)

    sent = ok(send(sender, body), 202)

    stack.drain()
    assert sender.report(sent)["status"] == "sent"
    assert 59 <= int(device.pushes[0].headers["ttl"]) <= 60


@pytest.mark.parametrize("first_is_accepted", [True, False])
def test_the_owner_is_whoever_held_the_name_on_acceptance(stack, ada, sender, first_is_accepted):
    first_holders = ada.subscribe()
    if not first_is_accepted:
        stack.calls.fail("PutItem", function="Send", nth=2)
    assert send(sender, BODY).status_code == (202 if first_is_accepted else 503)
    newcomers = stack.participant(alias="ada").subscribe()

    # For all that this request knows, the first is still running.
    assert send(sender, BODY).status_code == (200 if first_is_accepted else 503)
    stack.skip(31)
    assert send(sender, BODY).status_code == (200 if first_is_accepted else 202)
    ok(send(sender, BODY))

    stack.drain()
    arrived = [len(first_holders.pushes), len(newcomers.pushes)]
    assert arrived == ([1, 0] if first_is_accepted else [0, 1])


def test_a_repeat_does_not_lengthen_the_ttl_of_a_send_that_was_accepted(stack, ada, sender):
    device = ada.subscribe()
    sent = ok(send(sender, BODY | {"ttl": 60}), 202)
    stack.skip(90)

    ok(send(sender, BODY | {"ttl": 60}))

    stack.drain()
    assert [each["reason"] for each in sender.report(sent)["deliveries"]] == ["expired"]
    assert device.pushes == []


def test_a_broadcasts_ttl_runs_from_the_request_that_was_accepted(stack, ada, sender):
    device = ada.subscribe()
    body = {"user_ids": ["ada"], "title": "Hi", "body": "", "ttl": 60}
    keyed = {"Idempotency-Key": "sale"}
    stack.calls.fail("TransactWriteItems", function="CreateBroadcast")
    assert sender.post("/admin/broadcasts", body, headers=keyed).status_code == 503
    stack.skip(90)

    ok(sender.post("/admin/broadcasts", body, headers=keyed), 202)

    stack.drain()
    assert len(device.pushes) == 1


def test_an_empty_or_overlong_key_is_refused(sender):
    for key in ("", "k" * 257):
        (fault,) = ok(send(sender, key=key), 422)["detail"]
        assert fault["loc"] == ["header", "idempotency-key"]


def test_the_keys_item_and_the_queue_message_hold_only_ids_and_hashes(stack, sender):
    ok(send(sender, BODY | {"user_id": "grace"}), 202)

    (item,) = [each for each in stack.items() if "fingerprint" in each]
    (message,) = stack.messages()
    for text in ("grace", "order-1", "Post", "shipped", "backend"):
        assert text not in f"{item} {message}"
