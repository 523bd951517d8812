"""What each vendor's answer leads to, and retries."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest

from pushkeep.channels import retries
from pushkeep.channels.webpush import responses
from pushkeep.notifications.log import Delivery
from pushkeep_cli.local.push.device import Drip, Hang
from pushkeep_cli.local.push.vendors import ANSWERS, Answer

NOW = datetime(2030, 1, 15, 12, tzinfo=UTC)


def entry_of(report, device):
    """The device's outcome, reason, provider status and attempts."""
    (entry,) = [e for e in report["deliveries"] if e["record_id"] == device.record["recordId"]]
    return entry["outcome"], entry["reason"], entry["provider_status"], entry["attempts"]


def subscribe_answering(stack, participant, answer, vendor="mozilla"):
    device = participant.subscribe(stack.device(vendor))
    device.answer(answer)
    return device


@pytest.mark.parametrize(
    ("refusal", "outcome", "reason"),
    [
        ("gone", "stale", "gone"),
        ("key_mismatch", "rejected", "key_mismatch"),
        ("too_large", "rejected", "too_large"),
        ("bad_request", "rejected", "refused"),
    ],
)
def test_every_vendors_wording_of_a_refusal_is_understood(
    stack, ada, sender, refusal, outcome, reason
):
    devices = [subscribe_answering(stack, ada, refusal, vendor) for vendor in ANSWERS]

    report = sender.deliver(ada)
    stack.advance(hours=1)
    sender.deliver(ada)

    assert report["status"] == "failed"
    for each in devices:
        assert entry_of(report, each) == (outcome, reason, ANSWERS[each.vendor][refusal].status, 1)
        # Only a subscription that is gone misses the next send.
        assert len(each.attempts) == (1 if refusal == "gone" else 2)


@pytest.mark.parametrize("status", [404, 410])
def test_a_device_that_is_gone_costs_the_other_nothing(stack, ada, sender, status):
    gone, other = subscribe_answering(stack, ada, status), ada.subscribe()

    report = sender.deliver(ada)
    stack.advance(hours=1)

    assert (report["status"], entry_of(report, gone)) == ("sent", ("stale", "gone", status, 1))
    assert (len(gone.attempts), len(other.attempts)) == (1, 1)


def test_a_refused_connection_is_retried_for_that_device_alone(stack, ada, sender):
    down = ada.subscribe(stack.device(origin=stack.push_service.new_origin()))
    other = ada.subscribe()
    down.origin.refuse_connections()

    report = sender.deliver(ada)
    assert entry_of(report, down) == ("retrying", "network_error", None, 1)
    assert (report["status"], len(other.pushes)) == ("sent", 1)

    down.origin.accept_connections()
    stack.advance(hours=1)
    assert (len(down.pushes), len(other.pushes)) == (1, 1)
    assert down.endpoint.rpartition("/")[2] not in json.dumps([stack.logs, stack.metrics, report])


def test_a_passing_refusal_is_retried_and_no_other_device_is_pushed_again(stack, ada, sender):
    busy = {status: subscribe_answering(stack, ada, status) for status in (429, 408, 406, 503, 500)}
    other = ada.subscribe()

    first = sender.deliver(ada)
    stack.advance(hours=1)

    last = sender.report(first)
    for status, each in busy.items():
        assert entry_of(first, each)[::2] == ("retrying", status)
        assert entry_of(last, each) == ("accepted", None, 201, 2)
        assert [push.json for push in each.pushes] == [other.pushes[0].json]
    assert len(other.attempts) == 1
    assert {record["subscriptionState"] for record in ada.records()} == {"active"}


def test_a_service_that_hangs_or_drips_times_out_and_is_retried(stack, ada, sender):
    slow = [subscribe_answering(stack, ada, answer) for answer in (Hang(), Drip())]
    stack.set(PUSH_TIMEOUT_SECONDS=0.3)

    report = sender.deliver(ada)

    assert report["status"] == "pending"
    assert {entry_of(report, each) for each in slow} == {("retrying", "timeout", None, 1)}


def test_a_redirect_is_neither_followed_nor_counted_as_accepted(stack, ada, sender):
    elsewhere = stack.device()
    devices = {
        status: subscribe_answering(stack, ada, Answer(status, {"Location": elsewhere.endpoint}))
        for status in (302, 307)
    }

    report = sender.deliver(ada)
    stack.advance(hours=1)

    assert (report["status"], elsewhere.attempts) == ("failed", [])
    for status, each in devices.items():
        assert entry_of(report, each) == ("rejected", "redirected", status, 1)


def test_each_device_waits_for_its_own_retry_after(stack, ada, sender):
    date = format_datetime(stack.now + timedelta(minutes=10), usegmt=True)
    devices = [
        subscribe_answering(stack, ada, "throttled", "wns"),  # 60 seconds
        subscribe_answering(stack, ada, "throttled", "mozilla"),  # 120 seconds
        subscribe_answering(stack, ada, Answer(429, {"Retry-After": date})),
    ]
    sender.deliver(ada, ttl=1000)

    stack.advance(minutes=15)

    waits = [1000 - int(each.pushes[0].headers["ttl"]) for each in devices]
    assert [wait // 10 * 10 for wait in waits] in ([60, 120, 590], [60, 120, 600])
    assert [len(each.attempts) for each in devices] == [2, 2, 2]


def test_six_tries_back_off_and_then_the_subscription_is_kept(stack, ada, device, sender):
    device.answer(*[503] * 6)
    sent = sender.deliver(ada)

    stack.advance(hours=12)

    report = sender.report(sent)
    assert report["status"] == "failed"
    assert entry_of(report, device) == ("rejected", "retries_exhausted", 503, 6)
    remaining = [int(push.headers["ttl"]) for push in device.attempts]
    pauses = [before - after for before, after in pairwise(remaining)]
    assert pauses == pytest.approx([5, 30, 120, 600, 1800], rel=0.25, abs=3)
    assert sender.deliver(ada)["status"] == "sent"


def test_nothing_is_retried_past_the_ttl(stack, ada, device, sender):
    device.always_answer(503)
    patient = subscribe_answering(stack, ada, Answer(429, {"Retry-After": "61"}))
    sent = sender.deliver(ada, ttl=60)

    stack.advance(hours=1)

    report = sender.report(sent)
    assert entry_of(report, device) == ("rejected", "expired", 503, 3)
    assert entry_of(report, patient) == ("rejected", "expired", 429, 1)
    assert report["status"] == "failed"


def test_a_retry_uses_the_keys_of_the_moment(stack, ada, device, sender):
    device.answer(503)
    sender.deliver(ada)
    device.renew_keys()
    ada.subscribe(device)

    stack.advance(10)

    assert [push.json["title"] for push in device.pushes] == ["Hello"]


@pytest.mark.parametrize("choice", ["subscription_ended", "kind_disabled"])
def test_a_retry_respects_what_the_person_chose_meanwhile(stack, ada, device, sender, choice):
    device.answer(503)
    sent = sender.deliver(ada, kind="news")
    if choice == "subscription_ended":
        ada.unsubscribe(device)
    else:
        ada.prefer(enabled_notification_kinds=[])

    stack.advance(hours=1)

    assert (len(device.attempts), entry_of(sender.report(sent), device)[1]) == (1, choice)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 90 ", 90),
        ("Tue, 15 Jan 2030 12:01:30 GMT", 90),
        ("Tuesday, 15-Jan-30 12:01:30 GMT", 90),
        ("Tue Jan 15 12:01:30 2030", 90),
        ("Tue, 15 Jan 2030 11:00:00 GMT", 5),
        *((junk, 5) for junk in (None, "", "0", "-9", "soon", "1e9", "Tue, 99 Jan 2030 12:00 GMT")),
        ("9" * 30, None),
        ("Fri, 31 Dec 9999 23:59:59 GMT", None),
    ],
)
def test_retry_after_is_seconds_or_a_date_and_otherwise_the_backoff_holds(header, seconds):
    untried, deadline = Delivery(outcome="retrying", at=NOW), NOW + timedelta(days=28)

    entry = retries.entry_after(untried, responses.read(429, header), NOW, deadline, jitter=0)

    assert entry.retry_at == (seconds and NOW + timedelta(seconds=seconds))


def test_only_404_and_410_ever_stop_a_subscription_and_only_2xx_is_accepted():
    outcomes = {status: responses.read(status).outcome for status in range(100, 600)}

    def having(outcome):
        return [status for status in outcomes if outcomes[status] == outcome]

    assert having("stale") == [404, 410]
    assert having("accepted") == [*range(200, 300)]
    assert having("retrying") == [406, 408, 429, *range(500, 600)]
