"""A fault that a retry cannot mend is a 500 and is logged as ours. Only an outage is a 503."""

import pytest
from botocore import exceptions
from botocore.exceptions import ClientError
from tests.support.aws_calls import ALWAYS
from tests.support.callers import ok, refusal

from pushkeep import aws
from pushkeep.errors import ConfigurationError, Unavailable

SEND = {"user_id": "ada", "title": "Hi", "body": ""}
DENIED = {"code": "AccessDeniedException", "times": ALWAYS}


def answered(code, status=400):
    response = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
    return ClientError(response, "Call")


def take_errors(stack):
    """What AWS said and whether it was an outage. Clears the log, since a 500 is meant here."""
    errors = [line for line in stack.logs if line["level"] == "ERROR"]
    stack.logs.clear()
    return {(line.get("aws_error"), line["outage"]) for line in errors}


@pytest.mark.parametrize(
    "error",
    [
        answered("InternalServerError", 500),
        answered("502", 502),
        answered("TooManyRequestsException", 429),
        answered("ThrottlingException"),
        answered("ProvisionedThroughputExceededException"),
        answered("RequestLimitExceeded"),
        answered("RequestThrottled", 403),
        answered("TransactionInProgressException"),
        exceptions.EndpointConnectionError(endpoint_url=""),
        exceptions.ConnectTimeoutError(endpoint_url=""),
        exceptions.ReadTimeoutError(endpoint_url=""),
        exceptions.ConnectionClosedError(endpoint_url=""),
        Unavailable(),
    ],
)
def test_server_errors_throttling_and_lost_connections_are_outages(error):
    assert aws.is_outage(error)


@pytest.mark.parametrize(
    "error",
    [
        answered("AccessDeniedException"),
        answered("ResourceNotFoundException"),
        answered("AWS.SimpleQueueService.NonExistentQueue"),
        answered("DecryptionFailure"),
        answered("InvalidRequestException"),  # a secret that is marked for deletion
        answered("UnrecognizedClientException"),
        answered("ValidationException"),
        answered("ACodeThatAwsAddsLater"),
        exceptions.NoCredentialsError(),
        exceptions.NoRegionError(),
        ConfigurationError(),
        KeyError(),
    ],
)
def test_anything_else_is_our_fault(error):
    assert not aws.is_outage(error)


@pytest.mark.parametrize(
    ("setting", "aws_error"),
    [
        ("TABLE_NAME", "GetItem: ResourceNotFoundException"),
        ("API_KEYS_ARN", "GetSecretValue: ResourceNotFoundException"),
    ],
)
def test_a_missing_table_or_secret_is_a_500(stack, sender, strict_aws, setting, aws_error):
    stack.configure({setting: "missing"})
    response = sender.post("/admin/notifications", SEND)
    stack.configure({})  # the harness finds the table by this setting too

    assert refusal(response) == (500, "internal_error")
    assert "Retry-After" not in response.headers
    assert take_errors(stack) == {(aws_error, False)}
    strict_aws.take_problems()  # no role may use a resource that the template lacks


def test_a_denied_secret_is_a_500_until_access_returns_also_in_a_warm_function(stack, ada):
    stack.set(KEYS_CACHE_SECONDS=300)
    ada.inbox()
    denial = stack.calls.fail("GetSecretValue", **DENIED)
    stack.skip(301)

    assert [refusal(ada.get("/notifications")) for _ in range(2)] == [(500, "internal_error")] * 2
    assert take_errors(stack) == {("GetSecretValue: AccessDeniedException", False)}
    denial.remove()
    assert ada.inbox() == []


def test_a_warm_function_keeps_its_keys_through_an_outage(stack, ada):
    ada.inbox()
    outage = stack.calls.fail("GetSecretValue", times=ALWAYS)
    stack.skip(hours=2)

    assert ada.inbox() == []
    assert outage.fired


def test_an_outage_is_logged_as_one(stack, ada):
    stack.calls.fail("GetSecretValue")

    assert refusal(ada.get("/notifications")) == (503, "unavailable")
    assert take_errors(stack) == {("GetSecretValue: InternalFailure", True)}


@pytest.mark.parametrize("function", ["TrackClick", "Deliver"])
def test_a_function_starts_in_an_outage_but_not_with_a_denied_secret(stack, function):
    outage = stack.calls.fail("GetSecretValue", times=ALWAYS)
    stack.functions.start(function)
    outage.remove()
    stack.calls.fail("GetSecretValue", **DENIED)

    with pytest.raises(ClientError, match="AccessDeniedException"):
        stack.functions.start(function)


def test_a_missing_queue_is_logged_as_our_fault_and_loses_no_send(stack, ada, sender):
    phone = ada.subscribe()
    stack.calls.fail("SendMessageBatch", code="QueueDoesNotExist")

    ok(sender.post("/admin/notifications", SEND), 202)

    assert take_errors(stack) == {("SendMessageBatch: QueueDoesNotExist", False)}
    stack.advance(minutes=2)
    assert len(phone.pushes) == 1


def test_a_worker_logs_a_denied_secret_as_our_fault_and_keeps_the_job(stack, ada, sender):
    phone = ada.subscribe()
    sender.send(ada)
    stack.functions.start("Deliver")
    stack.set()
    denial = stack.calls.fail("GetSecretValue", **DENIED)

    stack.drain()

    assert take_errors(stack) == {("GetSecretValue: AccessDeniedException", False)}
    denial.remove()
    stack.advance(minutes=2)
    assert len(phone.pushes) == 1
