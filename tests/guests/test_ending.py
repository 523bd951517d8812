"""A guest lasts as long as their last record."""

import pytest
from tests.account.traces import assert_only_markers, in_days
from tests.guests.visitors import lookups, personal, tombstones
from tests.subscriptions.steps import lose_route, reconcile
from tests.support.callers import ok, refusal

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("ending", "days"), [("silence", 97), ("unsubscribe", 30), ("gone", 14)])
def test_a_guest_is_erased_whole_when_the_last_retention_has_run(
    stack, guest, sender, ending, days
):
    guest.prefer(lang="it")
    sender.deliver(guest)
    sender.send(guest, send_at=in_days(stack, 200))
    if ending == "unsubscribe":
        guest.unsubscribe(guest.device)
    if ending == "gone":
        lose_route(sender, guest, guest.device)
    stack.advance(days=days, minutes=-5)
    assert guest.id in stack.dump()
    assert lookups(stack) == []
    stack.advance(minutes=10)
    assert_only_markers(stack, count=1, but=tombstones(stack))
    stack.advance(days=33)
    assert stack.items() == []


def test_a_visit_moves_the_end(stack, guest, sender):
    stack.advance(days=80)
    guest.sign_in()
    reconcile(guest, guest.device)
    stack.advance(days=80)
    assert stack.sender().deliver(guest)["status"] == "sent"


def test_a_longer_period_moves_the_end(stack, guest):
    stack.advance(days=91)
    stack.set(EXPIRED_RECORD_DAYS=20)
    stack.advance(days=20)
    assert_only_markers(stack, count=1, but=tombstones(stack))


def test_a_guest_past_their_end_is_sent_nothing_before_the_sweep_comes(stack, guest):
    stack.skip(days=98)
    body = {"guest_id": guest.id, "title": "Hi", "body": ""}
    assert refusal(stack.sender().post("/admin/notifications", body)) == (404, "not_found")


def test_a_write_in_flight_does_not_bring_an_erased_guest_back(stack, guest):
    stack.calls.before("UpdateItem", run=lambda: ok(guest.delete("/account")))
    assert guest.patch("/preferences/me", {"lang": "it"}).status_code == 401
    assert [item.get("closure", {}).get("known") for item in personal(stack)] == [True]
