"""Restoring guests."""

import pytest
from tests.broadcasts.crowd import broadcast
from tests.guests.visitors import lookups, try_recognise
from tests.subscriptions.steps import rotate
from tests.support.callers import ok

pytestmark = pytest.mark.slow


@pytest.fixture
def guest(stack):
    stack.set(ALLOW_GUESTS=True)
    return stack.guest()


def pushes_after_a_broadcast(stack, *devices):
    broadcast(stack)
    stack.drain()
    return [len(each.pushes) for each in devices]


@pytest.mark.parametrize("lost", ["", "guest", "state#browser"])
def test_a_guest_comes_back_is_recognised_and_still_ends(stack, backups, pushkeep, guest, lost):
    source = backups.point_in_time()
    backups.lose(lost)
    assert pushkeep("restore", source).status == 0
    assert ok(try_recognise(stack, guest.device))["guest_id"] == guest.id
    assert pushes_after_a_broadcast(stack, guest.device) == [1]
    stack.advance(days=98)
    assert guest.id not in stack.dump()
    assert lookups(stack) == []


def test_a_claimed_guest_stays_out(stack, backups, pushkeep, guest, ada):
    source = backups.point_in_time()
    ok(ada.post("/guests/claim", guest.claim))
    pushkeep("restore", source)
    assert (pushes_after_a_broadcast(stack, guest.device), lookups(stack)) == ([1], [])


def test_a_subscription_that_a_new_guest_holds_is_not_pushed_to_twice(
    stack, backups, pushkeep, guest
):
    source = backups.retained()
    newer = stack.guest(guest.device)
    pushkeep("restore", source)
    assert pushes_after_a_broadcast(stack, guest.device) == [1]
    stack.advance(days=89)
    assert ok(try_recognise(stack, guest.device))["guest_id"] == newer.id


def test_an_endpoint_that_was_rotated_away_opens_nothing_again(stack, backups, pushkeep, guest):
    source = backups.point_in_time()
    new = rotate(stack, guest.device)
    backups.lose("journal", f"state#browser#{guest.device.record['browserId']}")
    pushkeep("restore", source)
    assert try_recognise(stack, guest.device).status_code == 404
    assert pushes_after_a_broadcast(stack, guest.device, new) == [0, 1]


@pytest.mark.parametrize(("ending", "pushes"), [("claim", 1), ("unsubscribe", 0), ("erase", 0)])
def test_a_subscription_that_a_later_guest_gave_up_stays_out(
    stack, backups, pushkeep, guest, ada, ending, pushes
):
    source = backups.retained()
    newer = stack.guest(guest.device)
    {
        "claim": lambda: ok(ada.post("/guests/claim", newer.claim)),
        "unsubscribe": lambda: newer.unsubscribe(guest.device),
        "erase": lambda: ok(newer.delete("/account")),
    }[ending]()
    assert pushkeep("restore", source).status == 0
    assert pushes_after_a_broadcast(stack, guest.device) == [pushes]
    assert try_recognise(stack, guest.device).status_code == 404


def test_a_lost_lookup_is_made_anew_for_the_subscription_of_today(stack, backups, pushkeep, guest):
    source = backups.point_in_time()
    new = rotate(stack, guest.device)
    backups.lose("guest")
    pushkeep("restore", source)
    assert ok(try_recognise(stack, new))["guest_id"] == guest.id


def test_a_lookup_whose_guest_was_lost_blocks_nobody_and_ends(stack, backups, guest):
    other = stack.guest()
    backups.lose("state", "journal")
    assert stack.guest(guest.device).id not in (guest.id, other.id)
    stack.advance(days=135)
    assert stack.items() == []


def test_a_guest_can_be_listed_as_closed(stack, backups, pushkeep, guest, tmp_path):
    (listed := tmp_path / "closed.txt").write_text(f"{guest.id}\n")
    pushkeep("restore", backups.retained(), "--closed", str(listed))
    assert stack.items() == []
