"""Email beside push: the same kinds, cap, log and retries, and neither harms the other."""

import json

import pytest
from botocore.exceptions import EndpointConnectionError, ReadTimeoutError
from tests.mail.mailbox import ADDRESS, logged, reader, refuse_mail
from tests.support.aws_calls import ALWAYS
from tests.support.callers import ok


def test_one_notification_takes_one_slot_for_both_channels(stack, sender):
    person = reader(stack, max_per_day=2)
    device = person.subscribe()
    first, _, third = (sender.deliver(person) for _ in range(3))

    assert (len(stack.mail), len(device.pushes)) == (2, 2)
    assert logged(first) == logged(first, "webpush") == ("accepted", None, 1)
    assert logged(third) == logged(third, "webpush") == ("suppressed", "rate_limited", 0)


def test_mail_alone_makes_a_notification_sent(stack, sender):
    report = sender.deliver(reader(stack))

    assert report["status"] == "sent"
    assert logged(report, "webpush") == ("skipped", "no_subscriptions", 0)
    (call,) = stack.calls.matching("SendEmail")
    assert call.params["ConfigurationSetName"] == stack.environment["EMAIL_CONFIGURATION_SET"]


def test_a_refused_kind_is_not_mailed(stack, sender):
    report = sender.deliver(reader(stack, enabled_notification_kinds=["orders"]), kind="news")

    assert logged(report) == ("suppressed", "kind_disabled", 0)
    assert stack.mail == []


def test_a_redelivered_message_mails_once(stack, sender):
    sender.send(reader(stack))
    records = stack.receive()
    stack.handle(records * 3)
    stack.handle(records)

    assert len(stack.mail) == 1


def test_without_a_sender_address_the_log_says_so_and_pushes_go_on(stack, sender, ada):
    stack.set(EMAIL_SENDER="")
    device = ada.subscribe()
    assert ada.prefer(email=ADDRESS, channel_email=True)["confirmation_sent_at"] is None
    report = sender.deliver(ada)

    assert logged(report) == ("skipped", "email_not_configured", 0)
    assert len(device.pushes) == 1
    assert stack.calls.matching("SendEmail") == []


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (("InternalFailure", 500), "provider_error"),
        (ReadTimeoutError(endpoint_url="ses"), "timeout"),
        (EndpointConnectionError(endpoint_url="ses"), "network_error"),
    ],
)
def test_a_mail_is_retried_without_repeating_the_push(stack, sender, failure, reason):
    def fail(call, proceed):
        raise failure

    person = reader(stack)
    device = person.subscribe()
    if isinstance(failure, Exception):
        stack.calls.intercept("SendEmail", run=fail)
    else:
        refuse_mail(stack, *failure)

    report = sender.deliver(person)
    assert (logged(report), len(device.pushes)) == (("retrying", reason, 1), 1)
    stack.skip(10)
    stack.drain()
    assert logged(sender.report(report)) == ("accepted", None, 2)
    assert (len(stack.mail), len(device.attempts)) == (1, 1)


def test_a_push_is_retried_without_repeating_the_mail(stack, sender):
    person = reader(stack)
    device = person.subscribe()
    device.answer(500)

    sender.deliver(person)
    assert (len(stack.mail), len(device.pushes)) == (1, 0)
    stack.skip(10)
    stack.drain()
    assert (len(stack.mail), len(device.pushes)) == (1, 1)


@pytest.mark.parametrize(
    ("code", "status", "end"),
    [
        ("MessageRejected", 400, ("rejected", "refused", 1)),
        ("InternalFailure", 500, ("rejected", "retries_exhausted", 6)),
    ],
)
def test_mail_that_ses_never_takes_ends_as_failed(stack, sender, code, status, end):
    refuse_mail(stack, code, status, times=ALWAYS)
    sent = sender.send(reader(stack))
    stack.advance(minutes=50)

    report = sender.report(sent)
    assert (report["status"], logged(report)) == ("failed", end)
    assert stack.metric("DeliveriesAbandoned") == (end[1] == "retries_exhausted")
    assert f"SendEmail: {code}" in json.dumps(stack.logs)
    assert ADDRESS not in json.dumps(stack.logs)


def test_a_retry_respects_a_channel_switched_off_since(stack, sender):
    person = reader(stack)
    refuse_mail(stack, "InternalFailure", 500)
    sent = sender.deliver(person)
    person.prefer(channel_email=False)
    stack.skip(10)
    stack.drain()

    assert logged(sender.report(sent)) == ("skipped", "email_off", 1)
    assert stack.mail == []


def bounce(kind):
    recipients = [{"emailAddress": f"Ada <{ADDRESS.upper()}>"}]
    return {"eventType": "Bounce", "bounce": {"bounceType": kind, "bouncedRecipients": recipients}}


def complaint(kind):
    details = {"complaintFeedbackType": kind, "complainedRecipients": [{"emailAddress": ADDRESS}]}
    return {"eventType": "Complaint", "complaint": details}


def report_from_ses(stack, event):
    message = event if isinstance(event, str) else json.dumps(event)
    stack.invoke("RecordMailFeedback", {"Records": [{"Sns": {"Message": message}}]})


@pytest.mark.parametrize(
    ("event", "reason"), [(bounce("Permanent"), "bounce"), (complaint("abuse"), "complaint")]
)
def test_a_hard_bounce_or_complaint_stops_mail_and_shows(stack, sender, admin, bob, event, reason):
    person = reader(stack)
    device = person.subscribe()
    report_from_ses(stack, event)
    bob.prefer(email=ADDRESS, channel_email=True)

    assert logged(sender.deliver(person)) == ("skipped", "email_blocked", 0)
    assert (stack.mail, len(device.pushes)) == ([], 1)
    support = ok(admin.get(f"/admin/participants/{person.subject}"))
    assert support["email_block"]["reason"] == reason
    assert "email_blocked" in support["causes"]
    assert ADDRESS not in json.dumps(support)
    exported = {item["type"]: item["data"] for item in ok(person.get("/account/export"))["items"]}
    assert exported["email_block"]["reason"] == reason


def test_a_block_ends_after_a_year(stack):
    person = reader(stack)
    report_from_ses(stack, bounce("Permanent"))
    stack.skip(days=366)

    assert logged(stack.sender().deliver(person)) == ("accepted", None, 1)


def test_other_feedback_blocks_nothing(stack, sender):
    person = reader(stack)
    for event in (bounce("Transient"), complaint("not-spam"), "Validated the SNS topic."):
        report_from_ses(stack, event)

    assert logged(sender.deliver(person)) == ("accepted", None, 1)
