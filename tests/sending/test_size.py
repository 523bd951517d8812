"""A scheduled send keeps its text in every language, and must fit one DynamoDB item."""

from datetime import timedelta
from string import ascii_lowercase

import pytest
from tests.support.callers import ok

LANGUAGES = ["en", *(first + second for first in "xy" for second in ascii_lowercase)]


@pytest.fixture
def send(stack, sender):
    """Sends a rule whose body is the fact, in that many languages."""

    def send(languages, fact, *, scheduled=True, **fields):
        texts = dict.fromkeys(LANGUAGES[:languages], "{text}")
        rule = {"title": "Hi", "body": texts}
        stack.use_catalog({"languages": list(texts), "rules": {"long": rule}})
        body = {"user_id": "ada", "rule_id": "long", "facts": {"text": fact}, **fields}
        if scheduled:
            body["send_at"] = (stack.now + timedelta(minutes=1)).isoformat()
        return sender.post("/admin/notifications", body, headers={"Idempotency-Key": "k"})

    return send


def test_too_much_text_is_a_422_that_names_the_limit_and_stores_nothing(stack, send):
    (fault,) = ok(send(36, "語" * 3900), 422)["detail"]

    assert "404,000 bytes" in fault["msg"]
    assert stack.items() == []


def test_the_same_text_is_accepted_when_it_is_not_scheduled(send):
    assert ok(send(36, "語" * 3900, scheduled=False), 202)["body"] == "語" * 3900


def test_json_escapes_do_not_count(send):
    assert ok(send(36, "\0" * 3900), 202)["status"] == "scheduled"


def test_the_largest_send_that_is_accepted_is_delivered_and_logged(stack, ada, sender, send):
    devices = [ada.subscribe() for _ in range(20)]
    fact = "語" * 3954
    # The collapse key makes up the last bytes, so the first that fits is within 8 of the limit.
    answers = (send(33, fact, collapse_key="é" * length) for length in range(256, 0, -4))
    assert next(answers).status_code == 422
    sent = next(answer.json for answer in answers if answer.status_code == 202)

    stack.advance(minutes=3)

    report = sender.report(sent)
    assert [each["outcome"] for each in report["deliveries"]] == ["accepted"] * len(devices)
    assert report["body"] == fact
    assert [len(device.attempts) for device in devices] == [1] * len(devices)
    assert [line for line in stack.logs if line["level"] == "ERROR"] == []
