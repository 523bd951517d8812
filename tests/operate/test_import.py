"""What an import does to the stack. test_import_files.py is about reading the file."""

import pytest
from tests.identity.reassigned_alias import ALIAS, expire_a_record_after_the_closure_lapses
from tests.operate.files import counts, row, saved
from tests.support.callers import ok

from pushkeep.keys import vapid

pytestmark = pytest.mark.slow


@pytest.fixture
def old_key(pushkeep, tmp_path):
    key = vapid.generate()
    pushkeep("keys", "import", saved(tmp_path, vapid.private_text(key)), "--name", "old")
    return vapid.public_text(key)


def test_an_imported_subscription_gets_a_push_signed_with_its_old_key(
    stack, load, old_key, ada, sender
):
    device = stack.device(vapid_key=old_key)
    assert device.vapid_key != ok(ada.get("/webpush/vapid-public-key"))["public_key"]

    ran = load([row(ada, device)], "--key-version", "old")
    stack.advance(minutes=5)
    assert ran.json["imported_by_key"] == {"old": 1}
    assert device.attempts == []

    # The push service checks the signature against the key that the device subscribed with.
    assert sender.deliver(ada, title="Still here")["status"] == "sent"
    (push,) = device.pushes
    assert push.json["title"] == "Still here"
    assert push.headers["authorization"].endswith(f"k={old_key}")
    body = {"permission": "granted", "subscription": device.subscription}
    assert ok(ada.post("/webpush/reconcile", body))["next_action"] == "renew"


def test_records_are_sealed_journalled_and_reached_by_a_broadcast(stack, load, ada, admin):
    device = stack.device()
    load([row(ada, device, community_id="chess"), row(ada, device, purpose="order-status")])

    assert {(each["communityId"], each["purpose"]) for each in ada.records()} == {
        ("chess", "general"),
        (None, "order-status"),
    }
    assert [each["action"] for each in ok(ada.get("/webpush/journal"))] == ["imported"] * 2
    for secret in (device.endpoint, *device.subscription["keys"].values()):
        assert secret not in stack.dump()
    ok(admin.post("/admin/broadcasts", {"community_id": "chess", "title": "A", "body": "B"}), 202)
    stack.drain()
    assert len(device.pushes) == 1


def test_a_dry_run_and_a_repeat_write_nothing(stack, load, ada, bob):
    rows = [row(ada, stack.device()), row(bob, stack.device())]
    rows.append(rows[0])
    expected = {"imported": 2, "already_there": 1}
    assert counts(load(rows, "--dry-run")) == expected
    assert stack.items() == []

    assert counts(load(rows)) == expected
    before = stack.items()
    stack.skip(days=10)
    assert counts(load(rows)) == {"already_there": 3}
    assert stack.items() == before


def test_an_interrupted_import_is_finished_by_a_repeat(stack, load, before_call, ada, bob):
    rows = [row(ada, stack.device()), row(bob, stack.device())]
    before_call("TransactWriteItems")
    assert "Injected" in load(rows, status=1).err
    assert counts(load(rows)) == {"imported": 1, "already_there": 1}


def reconcile(person, device, permission, subscription):
    record_id = person.records()[0]["recordId"]
    body = {"permission": permission, "subscription": subscription, "record_id": record_id}
    ok(person.post("/webpush/reconcile", body))


def have_it_gone(person, device):
    device.forget()
    person.stack.sender().deliver(person)


ENDINGS = {
    "unsubscribe": lambda person, device: person.unsubscribe(device),
    "logout": lambda p, device: ok(p.post("/webpush/logout", {"endpoint": device.endpoint})),
    "denial": lambda person, device: reconcile(person, device, "denied", None),
    "rotation": lambda p, device: reconcile(p, device, "granted", p.stack.device().subscription),
    "gone": have_it_gone,
}


@pytest.mark.parametrize(
    ("ending", "days_later"),
    [*((each, 0) for each in ENDINGS), ("unsubscribe", 60), ("rotation", 60)],
)
def test_what_has_ended_is_not_revived(stack, load, ada, ending, days_later):
    device = stack.device()
    load([row(ada, device)])
    ENDINGS[ending](ada, device)
    stack.advance(days=days_later)
    before = ada.records()
    if days_later:
        assert len(before) == (ending == "rotation")

    ran = load([row(ada, device), row(ada, device, community_id="new")])

    assert counts(ran) == {"skipped": 2}
    assert ada.records() == before


@pytest.mark.parametrize("days_later", [0, 60])
def test_a_community_that_was_left_stays_left_on_a_live_browser(stack, load, ada, days_later):
    device = ada.subscribe()
    rows = [row(ada, device, community_id=name) for name in ("chess", "go")]
    load(rows[:1])
    ada.unsubscribe(device, community_id="chess")
    stack.advance(days=days_later)

    assert counts(load(rows)) == {"skipped": 1, "imported": 1}
    live = [each for each in ada.records() if each["subscriptionState"] == "active"]
    assert {each["communityId"] for each in live} == {None, "go"}


def test_an_unsubscribe_during_the_import_wins(stack, load, before_call, ada):
    device = ada.subscribe()
    before_call("TransactWriteItems", lambda: ada.unsubscribe(device))
    assert counts(load([row(ada, device, community_id="chess")])) == {"skipped": 1}
    assert [each["subscriptionState"] for each in ada.records()] == ["unsubscribed"]


def test_a_closed_account_stays_closed_under_either_name(stack, load, ada):
    device = ada.subscribe()
    ok(ada.delete("/account"))
    before = stack.items()
    ran = load([row(ada, device), row("ada", device)])
    assert counts(ran) == {"skipped": 2}
    assert ran.err.count("the account is closed") == 2
    assert stack.items() == before


def test_what_the_old_table_had_ended_is_skipped(stack, load, ada):
    ended = [{"enabled": False}, {"is_active": "f"}, {"deleted_at": "2029-01-01"}]
    ended += [{"expirationTime": (stack.now.timestamp() - 1) * 1000}]
    ended += [{"unsubscribed": True}, {"isDeleted": "1"}, {"status": "Unsubscribed"}]
    rows = [row(ada, stack.device(), **fields) for fields in ended]
    rows += [row(ada, stack.device(), active="TRUE", deleted_at="NULL")]
    rows += [row(ada, stack.device(), active="1.0", opted_out=False, status="active")]
    assert counts(load(rows)) == {"skipped": 7, "imported": 2}


def test_a_mark_that_could_mean_either_is_not_guessed(stack, load, ada):
    unclear = [{"status": 1}, {"status": "paused"}, {"deleted": "soon"}]
    rows = [row(ada, stack.device(), **fields) for fields in unclear]
    assert counts(load(rows, status=1)) == {"bad": 3}


def test_old_keys_do_not_replace_those_that_the_browser_has_shown(stack, load, ada, sender):
    device = stack.device()
    old = row(ada, device, community_id="chess")
    device.renew_keys()
    ada.subscribe(device)
    assert counts(load([old])) == {"skipped": 1}
    sender.deliver(ada)
    assert len(device.pushes) == 1


def test_no_browser_is_ended_to_make_room(stack, load, ada):
    own = ada.subscribe()
    ran = load([row(ada, stack.device()) for _ in range(20)], status=1)
    assert counts(ran) == {"imported": 19, "bad": 1}
    assert own.record in ada.records()


@pytest.mark.parametrize("way_out", ["unsubscribe", "logout"])
def test_a_name_that_nobody_has_linked_is_flagged_and_its_owner_can_end_it(
    stack, load, ada, sender, way_out
):
    device = stack.device()
    assert load([row("ada", device)]).json["may_be_aliases"] == 1
    sender.deliver("ada")
    ada.post(f"/webpush/{way_out}", {"endpoint": device.endpoint})
    sender.deliver("ada")
    assert len(device.pushes) == 1
    assert counts(load([row("ada", device)])) == {"skipped": 1}


def test_a_name_that_is_a_known_subject_gives_no_way_to_end_its_records(stack, sender):
    device = stack.participant("carol").subscribe()
    stack.participant(alias="carol").unsubscribe(device)
    sender.deliver("carol")
    assert len(device.pushes) == 1


def test_rows_under_a_linked_name_go_to_its_holder(stack, load, ada, sender):
    device = stack.device()
    ada.prefer(lang="it")
    assert counts(load([row("ada", device)])) == {"imported": 1}
    sender.deliver("ada")
    ada.unsubscribe(device)
    sender.deliver("ada")
    assert len(device.pushes) == 1


def test_a_name_that_has_changed_hands_is_refused(stack, load, ada):
    ada.prefer(lang="it")
    rows = [row("ada", stack.device())]
    stack.participant(alias="ada").prefer(lang="es")
    assert "somebody else's alias" in load(rows, status=1).err


def test_a_name_whose_second_holder_closed_is_still_refused_later(stack, load):
    expire_a_record_after_the_closure_lapses(stack)
    assert "somebody else's alias" in load([row(ALIAS, stack.device())], status=1).err


def test_a_subject_of_any_shape_is_taken(stack, load):
    load([row(42, stack.device())])
    stack.set(ALIAS_CLAIM="none")
    assert load([row("carol", stack.device())]).json["may_be_aliases"] == 0
    assert [len(stack.participant(name).records()) for name in ("42", "carol")] == [1, 1]


def test_an_import_never_stops_a_name_from_being_linked(stack, load, ada, sender):
    load([row("ada", stack.device())])
    device = ada.subscribe()
    sender.deliver("ada")
    assert len(device.pushes) == 1


def test_with_several_keys_the_key_is_not_guessed(stack, load, old_key, ada):
    device = stack.device(vapid_key=old_key)
    assert "--key-version" in load([row(ada, device)], status=1).err
    assert "has v1, old" in load([row(ada, device)], "--key-version", "v7", status=1).err
    assert "no such key" in load([row(ada, device, key_version="v7")], status=1).err
    ran = load([row(ada, device, key_version="OLD")], "--key-version", "v1")
    assert ran.json["imported_by_key"] == {"old": 1}


def test_a_wrong_key_is_corrected_until_a_push_has_been_accepted(stack, load, old_key, ada, sender):
    rows = [row(ada, stack.device(vapid_key=old_key))]
    load(rows, "--key-version", "v1")
    assert sender.deliver(ada)["deliveries"][0]["reason"] == "key_mismatch"
    stack.push_service.complaints.clear()

    assert counts(load(rows, "--key-version", "old")) == {"key_corrected": 1}
    assert sender.deliver(ada)["status"] == "sent"
    assert counts(load(rows, "--key-version", "v1")) == {"already_there": 1}
    assert ada.records()[0]["keyVersion"] == "old"
