"""A restore revives no closed account."""

import json
from datetime import timedelta

import pytest
from tests.account.traces import MARKER, broadcast, in_days, live_a_full_life
from tests.operate.recovery.backups import by_key
from tests.operate.recovery.test_restore import SAMPLE
from tests.support.callers import ok, refusal

from pushkeep import runtime

pytestmark = pytest.mark.slow


def close(admin, user_id):
    return ok(admin.delete("/admin/participants/-", query_string={"user_id": user_id}))


def send_to(sender, user_id):
    body = {"user_id": user_id, "title": "Hello", "body": ""}
    return refusal(sender.post("/admin/notifications", body))


def assert_only_markers(stack):
    assert [item["sk"] for item in stack.items()] == ["state", "state"]
    for item in stack.items():
        assert item.keys() <= MARKER | {"daily_writes", "restored_at"}
        assert "erased_at" in item["closure"]
        assert "ttl" in item


@pytest.fixture
def listing(tmp_path):
    def write(*user_ids):
        (tmp_path / "closed.csv").write_text("\n".join(["user_id", *user_ids]))
        return "--closed", tmp_path / "closed.csv"

    return write


def test_an_account_closed_since_stays_erased(stack, backups, pushkeep, ada, sender):
    live_a_full_life(stack, ada, sender)
    source = backups.point_in_time()
    ok(ada.delete("/account"))
    before = by_key(stack)
    pushkeep("restore", source)
    assert by_key(stack) == before


@pytest.mark.parametrize("returns", ["with her alias", "without it", "another takes it"])
def test_a_reopened_account_gets_nothing_back(stack, backups, pushkeep, ada, sender, returns):
    live_a_full_life(stack, ada, sender)
    source = backups.point_in_time()
    ok(ada.delete("/account"))
    subject = None if returns == "another takes it" else ada.subject
    stack.participant(subject, alias=None if returns == "without it" else "ada").subscribe()
    before = by_key(stack)
    pushkeep("restore", source)
    assert by_key(stack) == before


def test_a_backup_from_after_the_reopening_is_restored(stack, backups, pushkeep, ada, sender):
    closed_at = ok(ada.delete("/account"))["closed_at"]
    ada.sign_in()
    ada.subscribe()
    sender.deliver(ada)
    source = backups.point_in_time()
    backups.lose("note#", "state#browser#")
    pushkeep("restore", source)
    assert (len(ada.inbox()), len(ada.records())) == (1, 1)
    assert ok(ada.get("/account/export"))["items"][0]["data"]["last_closed_at"] == closed_at

    stack.skip(days=30)
    assert "last_closed_at" not in ada.get("/account/export").text
    ada.prefer(lang="it")
    assert "earlier_closure" not in json.dumps([i for i in stack.items() if i.get("is_subject")])


@pytest.mark.parametrize("name", ["subject", "alias"])
def test_a_closure_in_a_new_stack_covers_both_names(stack, backups, pushkeep, ada, admin, name):
    live_a_full_life(stack, ada, admin)
    source = backups.retained()
    close(admin, getattr(ada, name))
    pushkeep("restore", source)
    assert_only_markers(stack)
    assert {send_to(admin, each) for each in (ada.subject, "ada")} == {(410, "account_closed")}


@pytest.mark.parametrize("name", ["subject", "alias"])
def test_a_closure_before_any_write_leaves_only_markers(
    stack, backups, pushkeep, before_call, monkeypatch, ada, admin, name
):
    # One group at a time, so that the closure has the process to itself.
    monkeypatch.setattr(runtime.concurrently, "__defaults__", (1,))
    admin.deliver("ada", key="before the link")
    ada.subscribe()
    source = backups.retained()
    closed = [True]
    nth = 0
    while closed:
        nth += 1
        closed.clear()
        backups.lose()
        before_call(
            "TransactWriteItems", lambda: closed.append(close(admin, getattr(ada, name))), nth
        )
        pushkeep("restore", source)
        if closed:
            assert_only_markers(stack)
    assert nth > 4


def test_a_closure_that_was_in_progress_is_finished(stack, backups, pushkeep, ada, admin):
    live_a_full_life(stack, ada, admin)
    stack.calls.fail("BatchWriteItem")
    assert ada.delete("/account").json["status"] == "in_progress"
    pushkeep("restore", backups.retained())
    assert ok(ada.get("/account/closure"))["status"] == "complete"
    assert_only_markers(stack)


@pytest.mark.parametrize("linked_in_backup", [True, False])
@pytest.mark.parametrize("closes", ["first", "second"])
def test_each_holder_of_an_alias_is_judged_alone(
    stack, backups, pushkeep, ada, sender, closes, linked_in_backup
):
    second = stack.participant(alias="ada")
    sender.deliver("ada", title="For the first")
    source = backups.point_in_time()
    for person in (ada, second):
        person.subscribe()
    sender.deliver("ada", title="For the second")
    if linked_in_backup:
        source = backups.point_in_time()
    ok((ada if closes == "first" else second).delete("/account"))
    backups.lose("note#")
    pushkeep("restore", source)
    left = {item["title"] for item in stack.items() if "title" in item}
    if closes == "second":
        assert left == {"For the first"}
    else:
        assert left == ({"For the second"} if linked_in_backup else set())


def test_an_old_source_needs_a_list(stack, backups, pushkeep, listing, ada, bob, sender):
    live_a_full_life(stack, ada, sender)
    kept = bob.subscribe()
    broadcast(sender, user_ids=["ada", "bob"], send_at=in_days(stack, 40))
    source = backups.point_in_time()
    backups.lose()
    stack.skip(days=31)
    refused = pushkeep("restore", source, status=1).err
    assert "dates from 2030-01-15 12:00 UTC, and the stack remembers closures for 30" in refused
    assert stack.items() == []

    ran = pushkeep("restore", source, *listing("ada", "nobody"))
    assert "2 account(s) listed as closed, of which 1 not in" in ran.out
    assert "line 3: nothing is stored under nobody" in ran.err
    stack.advance(days=10)
    assert len({item["pk"] for item in stack.items() if item["pk"].startswith("p#")}) == 2
    assert ada.subject not in stack.dump()
    assert (ada.inbox(), len(kept.pushes)) == ([], 1)


def test_a_listed_account_is_taken_off_the_first_releases_lists(stack, backups, pushkeep, listing):
    sample = json.loads(SAMPLE.read_bytes())
    for name, content in sample["secrets"].items():
        stack.put_secret(name, content)
    source = backups.retained(sample["items"])
    assert "in lower case" in pushkeep("restore", source, *listing("U-ADA"), status=1).err
    pushkeep("restore", source, *listing("u-ada"))
    stack.advance(days=3)
    assert [item for item in stack.items() if "user_id" in item] == []


def test_a_retained_table_is_as_old_as_its_last_use(stack, backups, pushkeep, listing, ada, sender):
    ada.subscribe()
    stack.skip(days=20)
    sender.deliver(ada)
    sender.send(ada, send_at=in_days(stack, 100))
    source = backups.retained()
    stack.skip(days=29)
    pushkeep("restore", source, "--dry-run")
    stack.skip(days=2)
    assert "dates from 2030-02-04" in pushkeep("restore", source, status=1).err
    pushkeep("restore", source, *listing())


def test_a_copy_from_before_the_stack_needs_a_list(stack, backups, pushkeep, ada):
    ada.subscribe()
    source = backups.point_in_time()
    backups.date(stack.table_name, stack.now + timedelta(seconds=1))
    assert "and the stack is newer" in pushkeep("restore", source, status=1).err


def test_a_new_copy_of_an_old_table_is_old(stack, backups, pushkeep, ada):
    ada.subscribe()
    retained = backups.retained()
    stack.skip(days=31)
    source = backups.point_in_time(of=retained)
    assert "dates from 2030-01-15" in pushkeep("restore", source, status=1).err
