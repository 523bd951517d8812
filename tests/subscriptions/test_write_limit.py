"""What one person can write in a day is bounded, and turning pushes off is never refused."""

from dataclasses import replace

import pytest
from benchmarks.meter import metering
from tests.identity.people import HOUR, NOW, me
from tests.subscriptions.largest import full_fields
from tests.subscriptions.steps import (
    ACTIVE,
    log_out,
    lose_route,
    reconcile,
    record_of,
    rotate,
    standing,
    stored_routes,
    try_rotate,
)
from tests.support.callers import ok, refusal

from pushkeep.errors import Refusal
from pushkeep.participants import store as participants
from pushkeep.participants.models import DailyWrites
from pushkeep.subscriptions import routes, store
from pushkeep.subscriptions.changes import Change
from pushkeep.subscriptions.models import Browser, Consent, Record
from pushkeep.subscriptions.write_limit import MAX_CHANGES_KB, MAX_RENEWALS_KB, charge
from pushkeep.table import writes

LIMITED = (429, "too_many_changes")
MIDNIGHT = NOW + 12 * HOUR


def browser(keys_hash="keys", **fields):
    dates = dict.fromkeys(["created_at", "last_reconciled_at", "retention_until"], NOW)
    record = Record(id="psr_1", purpose="general", key_version="v1", **dates | fields)
    return Browser(id="1", push_service="mozilla", grant="g", keys_hash=keys_hash, records=[record])


def change_to(new):
    return Change("1", stored=browser(), aged=browser(), new=new, entries=[])


RENEWAL = change_to(browser(last_reconciled_at=NOW + HOUR, retention_until=NOW + HOUR))
EXPIRY = replace(change_to(browser(None)), aged=browser(None))
CHANGES = {
    "new keys": change_to(browser("other keys")),
    "a pause": change_to(browser(subscription_state="rotating")),
    "an earlier end": change_to(browser(retention_until=NOW - HOUR)),
    "a new browser": Change("1", stored=None, aged=None, new=browser(), entries=[]),
}


def used(changes_kb=0, renewals_kb=0):
    return DailyWrites(until=MIDNIGHT, changes_kb=changes_kb, renewals_kb=renewals_kb)


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (None, [], None),
        (None, [EXPIRY], None),
        (None, [RENEWAL, EXPIRY], used(0, 2)),
        (None, [RENEWAL, CHANGES["a pause"]], used(3, 0)),
        (used(MAX_CHANGES_KB - 1), [CHANGES["new keys"]], used(MAX_CHANGES_KB + 1)),
        (used(MAX_CHANGES_KB), [RENEWAL], used(MAX_CHANGES_KB, 2)),
        (used(0, MAX_RENEWALS_KB), [CHANGES["new keys"]], used(2, MAX_RENEWALS_KB)),
    ],
)
def test_changes_and_renewals_are_counted_apart_and_expiry_not_at_all(before, changes, after):
    assert charge(me(daily_writes=before), changes, NOW) == after


@pytest.mark.parametrize("change", CHANGES)
def test_at_the_limit_a_change_is_refused_until_midnight(change):
    with pytest.raises(Refusal) as refused:
        charge(me(daily_writes=used(MAX_CHANGES_KB)), [CHANGES[change]], NOW)
    assert refused.value.retry_after == 12 * 3600


def use_up(person, **counts):
    """Sets the day's count, which would take thousands of small requests to reach."""
    participant = participants.get(participants.ref_for(person.subject))
    participant.daily_writes = used(**counts)
    writes.apply(participants.save(participant))


def try_subscribe(person, device):
    return person.post("/webpush/subscribe", {"subscription": device.subscription})


def test_records_of_different_ages_are_renewed_in_one_write(stack, ada):
    device = ada.subscribe()
    use_up(ada, renewals_kb=MAX_RENEWALS_KB)
    for number in range(3):
        stack.skip(minutes=1)
        ada.subscribe(device, community_id=str(number))
    stack.skip(hours=5, minutes=56, seconds=30)
    stack.calls.clear()

    for _ in range(5):
        stack.skip(minutes=1)
        ok(try_rotate(stack, device.device_token, device))

    assert len(stack.calls.matching("TransactWriteItems")) == 1


def test_each_route_answers_429_and_writes_nothing_until_the_next_day(stack, ada, bob):
    device = ada.subscribe()
    use_up(ada, changes_kb=MAX_CHANGES_KB)
    before = stack.items()
    moved = {"subscription": stack.device().subscription, "record_id": device.record["recordId"]}

    for response in (
        try_subscribe(ada, stack.device()),
        try_rotate(stack, device.device_token, None),
        try_rotate(stack, device.device_token, stack.device()),
        ada.post("/webpush/reconcile", {"permission": "granted", **moved}),
    ):
        assert refusal(response) == LIMITED
        assert response.headers["Retry-After"] == str(12 * 3600)
    assert f"{MAX_CHANGES_KB // 1024} MB" in response.json["detail"]
    assert stack.items() == before
    bob.subscribe()

    stack.skip(hours=12)
    assert standing(rotate(stack, device).record) == ACTIVE


def test_at_the_limit_every_ending_and_answer_is_still_stored(stack, ada, sender):
    left, logged_out, denied, lost, gone = (ada.subscribe() for _ in range(5))
    expiring = stack.device()
    expiry = {"expirationTime": (stack.now + HOUR).timestamp() * 1000}
    ok(ada.post("/webpush/subscribe", {"subscription": expiring.subscription | expiry}))
    use_up(ada, changes_kb=MAX_CHANGES_KB, renewals_kb=MAX_RENEWALS_KB)

    ada.unsubscribe(left)
    log_out(ada, logged_out)
    reconcile(ada, denied, "denied")
    reconcile(ada, None, record_id=lost.record["recordId"])
    lose_route(sender, ada, gone)
    assert len(stored_routes(stack)) == 1
    stack.advance(hours=2)
    assert stored_routes(stack) == set()


def test_the_limit_outlasts_a_closure(stack, ada):
    ada.subscribe()
    use_up(ada, changes_kb=MAX_CHANGES_KB)
    for _ in range(2):
        assert ok(ada.delete("/account"))["status"] == "complete"
        ada.sign_in()
        assert refusal(try_subscribe(ada, stack.device())) == LIMITED
        ada.prefer()
        assert refusal(try_subscribe(ada, stack.device())) == LIMITED


def test_page_loads_are_never_refused_and_past_their_share_renew_every_six_hours(stack, ada):
    device = ada.subscribe()
    use_up(ada, changes_kb=MAX_CHANGES_KB, renewals_kb=MAX_RENEWALS_KB - 1)
    stack.skip(minutes=1)
    (renewed,) = reconcile(ada, device)["records"]
    assert renewed["retentionUntil"] > device.record["retentionUntil"]

    stack.skip(hours=5)
    before = stack.items()
    answer = reconcile(ada, device)
    assert (answer["next_action"], answer["records"]) == ("send", [renewed])
    assert ok(try_rotate(stack, answer["device_token"], device))["records"] == [renewed]
    assert stack.items() == before

    stack.skip(hours=1)
    reconcile(ada, device)
    assert record_of(ada, device)["retentionUntil"] > renewed["retentionUntil"]


def test_counting_a_page_load_takes_no_call_and_no_item_of_its_own(stack, ada):
    device = ada.subscribe()
    stack.calls.clear()
    reconcile(ada, device)

    read, write = stack.calls.matching(service="dynamodb")
    assert (read.operation, len(write.params["TransactItems"])) == ("Query", 2)


@pytest.mark.slow
def test_a_full_browser_that_pauses_and_resumes_is_stopped_at_10_mb(stack, ada):
    device = ada.subscribe(**full_fields(0))
    ref = participants.ref_for(ada.subject)
    sealed = routes.seal(ref, routes.Subscription.model_validate(device.subscription), None)
    consents = [Consent(purpose="general", **full_fields(number)) for number in range(1, 50)]
    store.change(ref, lambda state: [state.lifecycle.subscribe(sealed, each) for each in consents])

    statuses = []
    with metering(stack) as reading:
        while 429 not in statuses and len(statuses) < 60:
            subscription = device if len(statuses) % 2 else None
            statuses.append(try_rotate(stack, device.device_token, subscription).status_code)

    assert statuses[-1] == 429
    assert set(statuses[:-1]) == {200}
    assert reading.write_units <= 2 * MAX_CHANGES_KB  # a transaction takes two units for each KB
    stack.skip(days=1)
    ok(try_rotate(stack, device.device_token, stack.device()))
