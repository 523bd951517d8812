"""Rows with no user."""

import csv
import json
import sys

import pytest
from benchmarks import moving_in
from tests.operate.files import as_csv, counts, reached, row
from tests.support.callers import ok

pytestmark = pytest.mark.slow

GUEST_ID = "gst_" + "ab" * 12


@pytest.fixture(autouse=True)
def _guests_on(stack):
    stack.set(ALLOW_GUESTS="true")


def recognise(stack, device):
    return ok(stack.anonymous.post("/guests/recognise", {"subscription": device.subscription}))


def opt_in(stack, device):
    return ok(stack.anonymous.post("/guests", {"subscription": device.subscription}))


def as_guest(stack, device):
    return stack.caller(recognise(stack, device)["access_token"])


def test_a_guest_is_pushed_to_in_their_language_and_recognised(stack, load, sender):
    stack.set(NEW_GUESTS_PER_DAY=1)
    devices = [stack.device() for _ in range(3)]
    rows = [row(None, each, language="it") for each in devices]
    assert load(rows, "--guests", "--dry-run").json["guests"] == 3
    assert stack.items() == []

    assert load(rows, "--guests").json["guests"] == 3
    before = stack.items()
    assert counts(load(rows, "--guests")) == {"already_there": 3}
    assert stack.items() == before

    send = {"guest_id": recognise(stack, devices[0])["guest_id"], "rule_id": "order_shipped"}
    ok(sender.post("/admin/notifications", send | {"facts": {"number": 7}}), 202)
    stack.drain()
    assert devices[0].pushes[0].json["title"] == "Ordine 7 spedito"
    assert reached(stack, *devices) == [1, 1, 1]
    opt_in(stack, stack.device())  # The day's one new guest is still to be had.


def test_guests_need_the_flag_and_the_setting(stack, load, ada):
    rows = [row(None, stack.device()), row(ada, stack.device())]
    stack.set(ALLOW_GUESTS="false")
    assert "Turn ALLOW_GUESTS on" in load(rows, "--guests", status=1).err
    assert stack.items() == []
    ran = load(rows, status=1)
    assert counts(ran) == {"imported": 1, "bad": 1}
    assert "give --guests" in ran.err


def test_a_file_with_no_user_column(stack, load):
    device = stack.device()
    text = as_csv([{"endpoint": device.endpoint, **device.subscription["keys"]}])
    assert "--map user_id=COLUMN, or --guests" in load(text, name="a.csv", status=1).err
    assert load(text, "--guests", name="a.csv").json["guests"] == 1


def unsubscribe(stack, device):
    ok(as_guest(stack, device).post("/webpush/unsubscribe", {"endpoint": device.endpoint}))


def rotate(stack, device):
    guest = as_guest(stack, device)
    new = stack.device()
    body = {"permission": "granted", "subscription": device.subscription}
    token = ok(guest.post("/webpush/reconcile", body))["device_token"]
    body = {"device_token": token, "subscription": new.subscription}
    ok(stack.anonymous.post("/webpush/rotate", body))
    return new


def erase(stack, device):
    assert as_guest(stack, device).delete("/account").status_code in (200, 202)


def claim(stack, device):
    token = recognise(stack, device)["access_token"]
    body = {"guest_token": token, "subscription": device.subscription}
    ok(stack.participant().post("/guests/claim", body))
    return device


@pytest.mark.parametrize("ending", [unsubscribe, rotate, erase, claim])
@pytest.mark.parametrize("came_by", ["import", "opt-in"])
@pytest.mark.parametrize("owner", [{}, {"guest_id": GUEST_ID}])
def test_a_second_import_revives_no_guest(stack, load, ending, came_by, owner):
    device = stack.device()
    rows = [row(None, device, **owner)]
    if came_by == "opt-in":
        opt_in(stack, device)
    load(rows, "--guests")
    still_live = ending(stack, device)
    stack.advance(days=10)

    assert counts(load(rows, "--guests")) == {"skipped": 1}
    assert reached(stack, device) == [still_live is device]
    if still_live:
        assert reached(stack, still_live) == [1]


def test_no_row_ends_a_guests_live_browser(stack, load):
    first, second, third = (stack.device() for _ in range(3))
    rows = [row(None, each, guest_id=GUEST_ID) for each in (first, second, third)]
    assert counts(load(rows[:2], "--guests")) == {"imported": 1, "skipped": 1}
    assert "a guest is one browser" in load(rows[2:], "--guests").err
    assert recognise(stack, first)["guest_id"] == GUEST_ID
    assert reached(stack, first, second, third) == [1, 0, 0]


def test_a_row_goes_to_the_guest_who_holds_its_subscription(stack, load):
    device = stack.device()
    guest_id = opt_in(stack, device)["guest_id"]
    rows = [row(None, device), row(None, device, community_id="chess")]
    assert counts(load(rows, "--guests")) == {"already_there": 1, "imported": 1}
    assert recognise(stack, device)["guest_id"] == guest_id
    assert reached(stack, device) == [1]


def test_one_subscription_under_several_guest_ids_makes_one_guest(stack, load):
    device = stack.device()
    rows = [row(None, device, guest_id=f"gst_{number:024}") for number in range(4)]
    assert counts(load(rows, "--guests")) == {"imported": 1, "skipped": 3}
    assert reached(stack, device) == [1]


@pytest.mark.parametrize("order", [1, -1])
def test_a_subscription_with_and_without_a_user_is_the_users(stack, load, ada, order):
    device = stack.device()
    ran = load([row(None, device), row(ada, device)][::order], "--guests")
    assert (counts(ran), ran.json["guests"]) == ({"imported": 1, "skipped": 1}, 0)
    assert reached(stack, device) == [1]


@pytest.mark.parametrize("came_by", ["import", "opt-in"])
def test_a_person_gets_no_copy_of_what_a_guest_holds_or_has_left(stack, load, ada, came_by):
    device = stack.device()
    if came_by == "opt-in":
        opt_in(stack, device)
    else:
        load([row(None, device)], "--guests")
    assert "a guest in the stack holds" in load([row(ada, device)]).err
    assert reached(stack, device) == [1]
    unsubscribe(stack, device)
    assert counts(load([row(ada, device)])) == {"skipped": 1}


def test_another_systems_guest_id_is_not_taken_for_ours(stack, load):
    rows = [row(None, stack.device(), guest_id="session-17")]
    assert "give --ignore guest_id" in load(rows, "--guests", status=1).err
    assert load(rows, "--guests", "--ignore", "guest_id").json["guests"] == 1


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl", "all.json"])
def test_guests_move_to_another_stack_with_their_ids(stack, pushkeep, tmp_path, ada, sender, name):
    device, own = stack.device(), ada.subscribe()
    guest_id = opt_in(stack, device)["guest_id"]
    own.answer(400)  # Its delivery_state becomes "rejected", which is no opt-out.
    sender.deliver(ada)
    pushkeep("export", tmp_path / name, "--routes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stack.push_service, "reset", lambda: None)
        stack.reset()
    stack.set(ALLOW_GUESTS="true")

    ran = pushkeep("import", tmp_path / name, "--guests", "--json")

    assert (counts(ran), ran.json["guests"]) == ({"imported": 2}, 1)
    assert recognise(stack, device)["guest_id"] == guest_id
    assert reached(stack, device, own) == [1, 1]


def test_an_export_names_a_guest_by_guest_id_alone(stack, pushkeep, tmp_path, ada):
    device = stack.device()
    guest_id = opt_in(stack, device)["guest_id"]
    ok(as_guest(stack, device).put("/preferences/me", {"lang": "it", "max_per_day": 3}))
    ada.subscribe()
    ada.prefer(lang="es")
    pushkeep("export", tmp_path / "records.csv")
    pushkeep("export", tmp_path / "choices.json", "--preferences")

    records = csv.DictReader((tmp_path / "records.csv").read_text("utf-8-sig").splitlines())
    choices = json.loads((tmp_path / "choices.json").read_text())
    assert {(r["user_id"], r["guest_id"]) for r in records} == {("", guest_id), (ada.subject, "")}
    assert {(r["user_id"], r["guest_id"], r["lang"]) for r in choices} == {
        (None, guest_id, "it"),
        (ada.subject, None, "es"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_small_run_of_the_benchmark_stores_no_opt_out(stack, tmp_path):
    figures = {each.name: each for each in moving_in.measure(stack, 100, tmp_path)}
    assert figures["Records stored"].value == 98
    assert figures["Of 2 opt-outs, stored"].value == 0
    assert not any(each.is_missed for each in figures.values())
