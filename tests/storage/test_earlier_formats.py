"""What a release stored, and the tokens that it handed out, work in every later one."""

import json
import re
from pathlib import Path

import pytest
import yaml
from tests.support.callers import ok, refusal

from pushkeep.keys.delivery import delivery_keys
from pushkeep.participants.store import ref_for
from pushkeep.subscriptions import routes, store
from pushkeep.table.items import FORMAT_VERSION
from pushkeep_cli import project


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def sample(request, stack):
    sample = json.loads(Path(__file__).with_name(f"format-{request.param}.json").read_bytes())
    for name, content in sample["secrets"].items():
        stack.put_secret(name, content)
    for item in sample["items"]:
        stack.client("dynamodb").put_item(TableName=stack.table_name, Item=item)
    stack.skip(minutes=1)
    use_the_samples_catalog(stack)
    return sample


def use_the_samples_catalog(stack):
    """The example catalogue has grown since the sample was recorded; a team's own does not."""
    catalog = yaml.safe_load((project.ROOT / "catalog.yaml").read_bytes())
    del catalog["kinds"]["comments"], catalog["rules"]["new_comment"]
    stack.use_catalog(catalog)


@pytest.fixture
def ada(stack):
    return stack.participant("u-ada", alias="ada")


def test_every_answer_is_still_given(sample, ada, admin):
    for path, recorded in sample["answers"].items():
        answer = ok((admin if path.startswith("/admin") else ada).get(path))
        assert without_new_fields(answer, recorded) == recorded, path


def test_the_route_opens_and_its_browser_is_recognised(stack, sample, ada):
    ref = ref_for(ada.subject)
    (browser,) = [each for each in store.load(ref).lifecycle.browsers.values() if each.live]
    route, subscription = (
        routes.unseal(ref, browser, delivery_keys().opener),
        sample["subscription"],
    )
    assert dict(route) == {"endpoint": subscription["endpoint"], **subscription["keys"]}
    ada.post("/webpush/unsubscribe", {"endpoint": route.endpoint, "community_id": "riders"})
    assert {record["subscriptionState"] for record in ada.records()} == {"unsubscribed"}


def test_tokens_and_keys_are_still_honoured(stack, sample, sender):
    ok(stack.anonymous.post("/notifications/track-click", {"token": sample["click_token"]}))
    link = re.search(r"/email/confirm\S+", sample["confirmation_mail"])[0]
    assert stack.anonymous.post(link).status_code == 200
    send = sample["send"]
    repeat = sender.post(
        "/admin/notifications", send["body"], headers={"Idempotency-Key": send["key"]}
    )
    assert ok(repeat)["id"] == send["id"]
    to_closed = sender.post("/admin/notifications", send["body"] | {"user_id": "u-closed"})
    assert refusal(to_closed) == (410, "account_closed")


def test_waiting_work_is_done_after_a_rotation(stack, sample, ada):
    device = stack.device()
    rotation = {"device_token": sample["device_token"], "subscription": device.subscription}
    ok(stack.anonymous.post("/webpush/rotate", rotation))
    stack.advance(days=3)
    titles = sorted(push.json["title"] for push in device.pushes)
    assert titles == ["Everyone", "Listed", "Programmata"]


def without_new_fields(answer, recorded):
    if isinstance(recorded, dict):
        return {name: without_new_fields(answer[name], value) for name, value in recorded.items()}
    if isinstance(recorded, list):
        return [without_new_fields(*pair) for pair in zip(answer, recorded, strict=True)]
    return answer
