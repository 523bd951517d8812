"""The Custom::Keys resource, as CloudFormation drives it."""

import json

import pytest
from werkzeug.wrappers import Request, Response

from pushkeep.keys import vapid
from pushkeep_cli.local.network import LOOPBACK, Server, listen


@pytest.fixture(scope="module")
def cloudformation():
    answers = []

    def take(request):
        assert (request.method, request.content_type or "") == ("PUT", "")
        answers.append(request.get_json(force=True))
        return Response()

    server = Server(listen(LOOPBACK, 0), Request.application(take))
    yield server.url, answers
    server.close()


@pytest.fixture
def request_to(stack, cloudformation):
    url, answers = cloudformation
    manager = stack.client("secretsmanager")
    for name in ("ApiKeys", "DeliveryKeys"):
        del stack.aws.secrets.secrets[f"pushkeep-{name}"]
        arn = manager.create_secret(Name=f"pushkeep-{name}")["ARN"]
        stack.set(**{f"{name.removesuffix('Keys').upper()}_KEYS_ARN": arn})

    def run(request_type, **more):
        ids = {"StackId": "stack", "RequestId": request_type, "LogicalResourceId": "Keys"}
        stack.invoke("CreateKeys", {"RequestType": request_type, "ResponseURL": url, **ids, **more})
        answer = answers.pop()
        assert ids.items() <= answer.items()
        return answer

    return run


def both(stack):
    return stack.secret("ApiKeys"), stack.secret("DeliveryKeys")


def put(stack, name, text):
    stack.client("secretsmanager").put_secret_value(SecretId=f"pushkeep-{name}", SecretString=text)


def refusal(stack, request_to):
    """The reason why a create fails, having written nothing."""
    stack.calls.clear()
    answer = request_to("Create")
    assert answer["Status"] == "FAILED"
    assert not [call for call in stack.calls if call.operation == "PutSecretValue"]
    return answer["Reason"]


@pytest.fixture
def earlier(stack):
    """The keys that the stack had. Name it before `request_to`, which empties the secrets."""
    return dict(zip(("ApiKeys", "DeliveryKeys"), both(stack), strict=True))


def test_keys_are_created_once_and_outlive_updates_and_deletion(stack, request_to, ada, sender):
    created = request_to("Create")
    assert created["Status"] == "SUCCESS"
    keys, device, id = both(stack), ada.subscribe(), created["PhysicalResourceId"]

    # Another id would make CloudFormation treat an update as a replacement.
    for answer in (
        request_to("Create"),
        request_to("Update", PhysicalResourceId=id),
        request_to("Delete", PhysicalResourceId=id),
    ):
        assert (answer["Status"], answer["PhysicalResourceId"]) == ("SUCCESS", id)
    assert both(stack) == keys
    sender.deliver(ada)
    assert len(device.pushes) == 1


def test_a_bad_setting_fails_the_deploy_by_name_and_the_rollback_goes_through(stack, request_to):
    stack.set(VAPID_SUBJECT="mailto:ops@localhost")
    stack.functions.start("CreateKeys")
    failed = request_to("Create")
    assert failed["Status"] == "FAILED"
    assert failed["Reason"].startswith("VAPID_SUBJECT: must be")
    rollback = request_to("Delete", PhysicalResourceId=failed["PhysicalResourceId"])
    assert rollback["Status"] == "SUCCESS"


@pytest.mark.parametrize("nth", [1, 2, 3])
def test_a_create_that_failed_half_way_gives_a_matching_pair_next_time(stack, request_to, nth):
    stack.calls.fail("PutSecretValue", nth=nth)
    failed = request_to("Create")
    assert (failed["Status"], "PutSecretValue" in failed["Reason"]) == ("FAILED", True)
    assert request_to("Create")["Status"] == "SUCCESS"
    stack.functions.start("Deliver")


def test_a_given_pair_is_checked_and_may_be_in_standard_base64(stack, request_to):
    private = "A" * 42 + "E"  # the scalar 1, whose public half differs between the alphabets
    public = vapid.public_text(vapid.parse_private(private))
    standard = public.replace("-", "+").replace("_", "/")
    assert standard != public

    stack.set(VAPID_PUBLIC_KEY=public)
    assert "VAPID_PRIVATE_KEY is not" in request_to("Create")["Reason"]
    stack.set(VAPID_PRIVATE_KEY=vapid.private_text(vapid.generate()))
    assert "not the public half" in request_to("Create")["Reason"]
    stack.set(VAPID_PRIVATE_KEY=private, VAPID_PUBLIC_KEY="-----BEGIN PUBLIC KEY-----")
    assert "not base64" in request_to("Create")["Reason"]
    stack.set(VAPID_PUBLIC_KEY=f"{standard}=\n")
    assert request_to("Create")["Status"] == "SUCCESS"
    assert stack.secret("ApiKeys")["vapid_public_keys"] == {"v1": public}


@pytest.mark.parametrize("placeholder", [None, "", " \n", "{}", "PLACEHOLDER"])
def test_a_version_without_keys_is_filled(stack, request_to, placeholder):
    for name in ("ApiKeys", "DeliveryKeys"):
        put(stack, name, "x")
        # Behind the API, which takes no empty value.
        (version,) = stack.aws.secrets.secrets[f"pushkeep-{name}"].versions.values()
        version["secret_string"] = placeholder
        if placeholder is None:
            del version["secret_string"]
    assert request_to("Create")["Status"] == "SUCCESS"
    stack.functions.start("Deliver")


def test_the_keys_of_another_stack_are_kept(stack, earlier, request_to):
    for name, keys in earlier.items():
        stack.put_secret(name, keys)
    assert request_to("Create")["Status"] == "SUCCESS"
    assert both(stack) == tuple(earlier.values())


@pytest.mark.parametrize(
    ("full", "empty"), [("ApiKeys", "DeliveryKeys"), ("DeliveryKeys", "ApiKeys")]
)
def test_half_a_pair_is_refused(stack, earlier, request_to, full, empty):
    stack.put_secret(full, earlier[full])
    assert f"the {empty} secret: is empty, but {full} is not" in refusal(stack, request_to)


def test_private_keys_written_over_a_placeholder_are_not_replaced(stack, earlier, request_to):
    for name in earlier:
        put(stack, name, "{}")
    stack.put_secret("DeliveryKeys", earlier["DeliveryKeys"])
    assert "is empty, but DeliveryKeys is not" in refusal(stack, request_to)


def test_keys_that_were_emptied_are_not_generated_again(stack, request_to):
    request_to("Create")
    put(stack, "ApiKeys", "{}")
    assert "back to its AWSPREVIOUS" in refusal(stack, request_to)


def test_damaged_keys_are_refused_with_the_cause_and_without_their_value(
    stack, earlier, request_to
):
    keys = earlier["ApiKeys"]
    stack.put_secret("DeliveryKeys", earlier["DeliveryKeys"])
    for text, cause in [
        (json.dumps(keys)[:-9], "Invalid JSON"),
        (keys["hash_key"], "Invalid JSON"),
        (json.dumps(earlier["DeliveryKeys"]), "hash_key"),
        (json.dumps(keys | {"hash_key": "short"}), "hash_key"),
        (json.dumps(keys | {"current_version": "v9"}), "current_version"),
        (json.dumps(keys | {"seal_public_key": "AAAA"}), "not a public key"),
        (json.dumps(keys | {"vapid_public_keys": {"v1": ""}}), "not a public key"),
    ]:
        put(stack, "ApiKeys", text)
        reason = refusal(stack, request_to)
        assert reason.startswith("the ApiKeys secret: ")
        assert cause.lower() in reason.lower()
        assert keys["hash_key"] not in reason
        assert earlier["DeliveryKeys"]["seal_private_key"] not in reason
    stack.client("secretsmanager").put_secret_value(SecretId="pushkeep-ApiKeys", SecretBinary=b"1")
    assert "is binary" in refusal(stack, request_to)


@pytest.mark.parametrize("nth", [1, 2])
def test_a_read_that_fails_is_not_taken_for_an_empty_secret(stack, request_to, nth):
    stack.calls.fail("GetSecretValue", nth=nth)
    assert "GetSecretValue" in refusal(stack, request_to)
