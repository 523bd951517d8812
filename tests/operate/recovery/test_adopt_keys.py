"""A new stack takes over a deleted one's secrets."""

import json
from typing import NamedTuple

import pytest
from tests.operate.recovery.test_restore import SAMPLE
from tests.support.callers import ok

from pushkeep.keys.provisioning import create_keys
from pushkeep_cli.local import template

pytestmark = pytest.mark.slow

NAMES = ("ClickKeys", "ApiKeys", "DeliveryKeys")
RETAINED = [f"old-{name}" for name in NAMES]


class Deleted(NamedTuple):
    table: str
    secrets: dict
    device: object
    waits: list


@pytest.fixture
def old(stack, backups, monkeypatch, ada, sender):
    """What a deleted stack left. The test's stack is then a new one, with other keys."""
    device = ada.subscribe()
    sender.deliver(ada)
    secrets = {name: stack.secret(name) for name in NAMES}
    manager = stack.client("secretsmanager")
    for name, content in secrets.items():
        description = template.resources("")[name]["Properties"]["Description"]
        manager.create_secret(
            Name=f"old-{name}", Description=description, SecretString=json.dumps(content)
        )
        stack.put_secret(name, json.loads(SAMPLE.read_bytes())["secrets"][name])
    stack.set()
    waits = []
    monkeypatch.setattr("pushkeep_cli.operate.recovery.keys.sleep", waits.append)
    yield Deleted(backups.retained(), secrets, device, waits)
    for name in RETAINED:
        manager.delete_secret(SecretId=name, ForceDeleteWithoutRecovery=True)


def secrets_of(stack):
    return {name: stack.secret(name) for name in NAMES}


def test_pushes_and_clicks_work_again(stack, pushkeep, old, ada, sender):
    assert "adopt-keys" in pushkeep("restore", old.table, status=1).err
    listed = pushkeep("adopt-keys", old.table, "--json", status=1).json["secrets"]
    assert sorted(each["name"] for each in listed) == sorted(RETAINED)
    pushkeep("adopt-keys", old.table, *RETAINED, "--dry-run")
    assert secrets_of(stack) != old.secrets

    pushkeep("adopt-keys", old.table, *RETAINED)
    assert (secrets_of(stack), old.waits) == (old.secrets, [300])
    pushkeep("restore", old.table)
    assert sender.deliver(ada)["status"] == "sent"
    token = old.device.pushes[0].json["data"]["click_tracking_token"]
    ok(stack.anonymous.post("/notifications/track-click", {"token": token}))


def test_a_repeat_keeps_a_key_that_was_rotated_in(stack, pushkeep, old, bob):
    pushkeep("adopt-keys", old.table, *RETAINED)
    pushkeep("keys", "rotate")
    bob.subscribe()
    rotated = secrets_of(stack)
    assert "already has" in pushkeep("adopt-keys", old.table, *RETAINED).out
    assert (secrets_of(stack), old.waits) == (rotated, [300])


@pytest.mark.parametrize("nth", [2, 3])
def test_a_repeat_finishes_what_a_failure_left(stack, pushkeep, before_call, old, nth):
    before_call("PutSecretValue", nth=nth)
    pushkeep("adopt-keys", old.table, *RETAINED, status=1)
    pushkeep("adopt-keys", old.table, *RETAINED)
    assert secrets_of(stack) == old.secrets


def test_a_repeat_waits_out_the_caches(pushkeep, old):
    for _ in range(2):
        pushkeep("adopt-keys", old.table, *RETAINED)
    assert 280 < old.waits[1] <= 300


def test_a_stack_with_data_keeps_its_keys(stack, pushkeep, old, bob):
    own = secrets_of(stack)
    bob.subscribe()
    adopt = ("adopt-keys", old.table, *RETAINED)
    assert "already holds data" in pushkeep(*adopt, "--forget-closures", status=1).err
    ok(bob.delete("/account"))
    assert "would forget 2 closed name(s)" in pushkeep(*adopt, status=1).err
    assert secrets_of(stack) == own
    pushkeep(*adopt, "--forget-closures")


def test_what_is_stored_during_the_change_is_reported(pushkeep, before_call, old, bob):
    before_call("PutSecretValue", bob.subscribe, nth=3)
    ran = pushkeep("adopt-keys", old.table, *RETAINED, status=1)
    assert "4 item(s) were stored while they changed" in ran.out


def test_wrong_secrets_are_refused(stack, pushkeep, old):
    own = secrets_of(stack)
    click, api, delivery = RETAINED
    for names, cause in {
        (click, api): "none of these holds the DeliveryKeys",
        (click, api, "typo"): "There is no secret typo",
        (click, stack.environment["API_KEYS_ARN"], delivery): "another hash key",
        (click, api, stack.environment["DELIVERY_KEYS_ARN"]): "sealed with another key",
    }.items():
        assert cause in pushkeep("adopt-keys", old.table, *names, status=1).err
    assert secrets_of(stack) == own


def test_a_closure_during_the_change_is_reported(pushkeep, before_call, old, ada):
    before_call("PutSecretValue", lambda: ok(ada.delete("/account")), nth=3)
    ran = pushkeep("adopt-keys", old.table, *RETAINED, status=1)
    assert "2 item(s) were stored while they changed" in ran.out
    assert "--closed" in ran.out


def test_a_stack_that_has_only_the_hash_key_gets_the_rest(stack, pushkeep, old):
    stack.put_secret("ApiKeys", old.secrets["ApiKeys"])
    assert "adopt-keys" in pushkeep("restore", old.table, status=1).err
    pushkeep("adopt-keys", old.table, *RETAINED)
    assert secrets_of(stack) == old.secrets


def test_a_damaged_secret_is_named(stack, pushkeep, old):
    damaged = json.dumps(old.secrets["DeliveryKeys"] | {"seal_private_key": "AAAA"})
    stack.client("secretsmanager").put_secret_value(SecretId=RETAINED[2], SecretString=damaged)
    assert "DeliveryKeys" in pushkeep("adopt-keys", old.table, *RETAINED, status=1).err


def test_keys_are_adopted_after_a_verify_and_outlast_an_update(
    stack, pushkeep, verify, old, ada, sender
):
    verify()
    assert "pushkeep verify" in pushkeep("adopt-keys", old.table, *RETAINED, status=1).err
    pushkeep("adopt-keys", old.table, *RETAINED, "--forget-closures")
    pushkeep("restore", old.table)
    create_keys()
    assert secrets_of(stack) == old.secrets
    assert sender.deliver(ada)["status"] == "sent"
