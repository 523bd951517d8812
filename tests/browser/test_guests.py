"""Visitors, guests and the people who sign in beside them, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect
from tests.browser.chromium import Tab, kind_switch, open_inbox, without_hints
from tests.browser.waiting import eventually

from pushkeep_cli.local.push.device import Device

TURN_ON = "Turn on notifications"
RECOGNISE = "/guests/recognise"
KEPT = {"browser": "kept", "server": "done"}
NO_GUEST = {"status": "no-guest", "guestId": None}

# Chromium cannot subscribe without Google's push service. Each subscribe takes the next of these,
# and localStorage says which one every tab holds.
SUBSCRIBE_FROM = """
    const subscriptions = %s;
    const unsubscribe = async () => localStorage.removeItem("held");
    PushManager.prototype.getSubscription = async () =>
        localStorage.held ? {...subscriptions[localStorage.held], options: {}, unsubscribe} : null;
    PushManager.prototype.subscribe = function () {
        localStorage.held = localStorage.last = Number(localStorage.last ?? -1) + 1;
        return this.getSubscription();
    };
"""
SUBSCRIBE = "(await navigator.serviceWorker.ready).pushManager.subscribe()"


@pytest.fixture
def subscriptions(tab, stack, shop, guests, ben):
    key = ben.call("GET", "/webpush/vapid-public-key")["public_key"]
    subscriptions = [Device(stack.push_service.origin, key).subscription for _ in range(4)]
    shop.script = SUBSCRIBE_FROM % json.dumps(subscriptions) + shop.script
    tab.page.context.grant_permissions(["notifications"], origin=shop.url)
    return subscriptions


def button(tab, name):
    return tab.page.get_by_role("button", name=name, exact=True)


def held(tab):
    """The number of the subscription that the browser holds."""
    return tab.js("localStorage.held ? Number(localStorage.held) : null")


def opt_in(tab, shop):
    assert tab.visit(shop.url) == "off"
    button(tab, TURN_ON).click()
    expect(tab.page.get_by_text("On in this browser.")).to_be_visible()
    return tab.js("pushkeep.guestId")


def refuse(tab, path, status, body):
    headers = {"Access-Control-Allow-Origin": "*"}
    tab.page.route(
        f"**{path}", lambda route: route.fulfill(status=status, json=body, headers=headers)
    )


def lose_next_answer(tab, path):
    tab.page.route(f"**{path}", lambda route: (route.fetch(), route.abort()), times=1)


def test_from_visitor_to_guest_and_through_erasure_in_two_tabs(
    tab, chromium, shop, guests, subscriptions
):
    other = Tab(chromium)
    assert [each.visit(shop.url) for each in (other, tab)] == ["off", "off"]
    expect(open_inbox(tab)).to_contain_text("Turn on notifications, and they will appear here.")
    tab.page.keyboard.press("Escape")
    expect(button(tab, "Erase")).to_be_hidden()
    assert tab.accessibility_faults() == []
    assert tab.js("pushkeep.inbox.list().catch((error) => error.code)") == "not_opted_in"
    assert shop.api_calls == []

    tab.click_twice(button(tab, TURN_ON))
    expect(button(tab, "Turn off")).to_be_focused()
    guest_id = tab.js("pushkeep.guestId")
    assert guest_id == guests.holder_of(subscriptions[0])
    assert shop.api_calls.count("/guests") == 1
    guests.send(guest_id, "Welcome")
    for each in (tab, other):
        expect(button(each, "Notifications, Unread: 1")).to_be_visible()
        expect(each.page.get_by_text("This browser")).to_have_count(2)
        expect(each.page.get_by_text(re.compile("mail|digest|sign in", re.I))).to_have_count(0)
    assert other.js("[pushkeep.state, pushkeep.guestId]") == ["on", guest_id]
    assert tab.accessibility_faults() == []

    kind_switch(tab.page, "News").uncheck()
    expect(kind_switch(other.page, "News")).not_to_be_checked()
    with tab.page.expect_request("**/notifications/unread-count*") as asked:
        assert tab.visit(shop.url) == "on"
    token = asked.value.headers["authorization"].removeprefix("Bearer ")
    assert token not in json.dumps(tab.js("[await store.load(), localStorage, sessionStorage]"))
    assert "Welcome" in json.dumps(tab.js("pushkeep.account.export()"))

    button(tab, "Erase").click()
    tab.press(button(tab, "Erase for good"))
    expect(tab.page.get_by_text("Backups expire by:")).to_be_visible()
    expect(other.page.get_by_text("Erased. Backups and logs expire later.")).to_be_visible()
    for each in (tab, other):
        expect(button(each, TURN_ON)).to_be_visible()
        expect(button(each, "Notifications")).to_be_visible()
        expect(button(each, "Erase")).to_be_hidden()
        expect(each.page.get_by_text(re.compile("sign in", re.I))).to_have_count(0)
        assert each.js("pushkeep.guestId") is None
    assert (held(tab), guests.holder_of(subscriptions[0])) == (None, None)

    assert other.js("pushkeep.enable()") == "on"
    eventually(lambda: tab.js("pushkeep.guestId") == guests.holder_of(subscriptions[1]) != guest_id)
    assert other.errors == []


def test_a_guest_outlasts_failures_a_dead_token_and_an_unseen_rotation(
    tab, stack, shop, guests, subscriptions
):
    without_hints(tab)
    guest_id = opt_in(tab, shop)

    def assert_fails_and_recovers(code, mend):
        assert tab.visit(shop.url) == "api-error"
        assert tab.js("[pushkeep.error.code, pushkeep.guestId]") == [code, guest_id]
        expect(button(tab, "Turn off")).to_be_visible()
        mend()
        assert (tab.js("pushkeep.sync()"), held(tab)) == ("on", 0)

    shop.api_is_down = True
    assert_fails_and_recovers("api_unreachable", lambda: setattr(shop, "api_is_down", False))
    refuse(tab, RECOGNISE, 429, {"message": "Too Many Requests"})
    assert_fails_and_recovers("api_error", lambda: tab.page.unroute(f"**{RECOGNISE}"))
    stack.configure({})
    assert_fails_and_recovers("guests_off", lambda: stack.configure({"ALLOW_GUESTS": "true"}))

    # The token's hour ends by the server's clock, and then by the browser's.
    for end_the_hour in (
        lambda: stack.timeline.advance(3700),
        lambda: tab.js("void (Date.now = () => +new Date() + 3600e3)"),
    ):
        earlier = shop.api_calls.count(RECOGNISE)
        end_the_hour()
        counts = tab.js("Promise.all([1, 2, 3].map(() => pushkeep.inbox.unreadCount()))")
        assert [each["count"] for each in counts] == [0, 0, 0]
        assert shop.api_calls.count(RECOGNISE) == earlier + 1

    tab.js(SUBSCRIBE)
    assert tab.visit(shop.url) == "on"
    assert [guests.holder_of(each) for each in subscriptions[:2]] == [None, guest_id]

    assert tab.js("pushkeep.disable()") == {"browser": "done", "server": "done"}
    assert tab.js("[await pushkeep.enable(), pushkeep.guestId]") == ["on", guest_id]

    tab.js("localStorage.removeItem('held')")
    assert tab.visit(shop.url) == "off"
    assert guests.holder_of(subscriptions[2]) is None

    # Erased from outside this browser, with the page open.
    assert tab.js("pushkeep.enable()") == "on"
    guests.erase(subscriptions[3])
    assert tab.js("pushkeep.inbox.list().catch((error) => error.code)") == "not_opted_in"
    expect(tab.page.get_by_text("This site will send its notifications")).to_be_visible()
    assert (held(tab), tab.js("pushkeep.guestId")) == (None, None)


def test_an_opt_in_that_is_refused_or_unanswered(tab, shop, guests, subscriptions):
    tab.visit(shop.url)
    refuse(tab, "/guests", 429, {"code": "too_many_guests", "detail": "No more today."})
    button(tab, TURN_ON).click()
    expect(tab.page.get_by_text("cannot be turned on right now")).to_be_visible()
    assert held(tab) is None

    tab.page.unroute("**/guests")
    lose_next_answer(tab, "/guests")
    assert tab.js("pushkeep.enable()") == "api-error"
    assert tab.visit(shop.url) == "on"
    assert tab.js("pushkeep.guestId") == guests.holder_of(subscriptions[1]) is not None


def test_signing_in_without_a_claim_spares_the_guest_until_an_opt_in(
    tab, shop, guests, subscriptions, ben
):
    guest_id = opt_in(tab, shop)
    guests.send(guest_id, "For the guest")

    shop.token = ben.token
    assert tab.visit(shop.url) == "off"
    assert tab.js("[pushkeep.guestId, (await pushkeep.inbox.list()).items]") == [None, []]
    assert tab.js("[await pushkeep.disable(), await pushkeep.logout()]") == [KEPT, KEPT]
    assert tab.js("window.token = null, pushkeep.logout()") == KEPT
    guests.send(guest_id, "After the logout")
    expect(button(tab, "Notifications, Unread: 2")).to_be_visible()
    assert (tab.js("pushkeep.sync()"), held(tab)) == ("on", 0)

    assert tab.js(f"window.token = '{ben.expired_token}', pushkeep.enable()") == "api-error"
    assert guests.holder_of(subscriptions[0]) == guest_id
    assert opt_in(tab, shop) is None
    assert (guests.holder_of(subscriptions[0]), held(tab), len(ben.live_records())) == (None, 1, 1)

    # Ben's login has expired, and he has not logged out.
    shop.token = None
    assert tab.visit(shop.url) == "signed-out"
    assert (tab.js("pushkeep.enable()"), held(tab)) == ("signed-out", 1)
    assert tab.js("pushkeep.claim()") == {"status": "signed-out", "guestId": None}


def test_an_imported_guest_is_claimed_once_from_two_tabs(
    tab, chromium, shop, guests, subscriptions, ben
):
    tab.visit(shop.url)
    tab.page.goto(f"{shop.url}/elsewhere")
    tab.js("localStorage.held = 0")
    assert tab.visit(shop.url) == "off"
    assert (held(tab), shop.api_calls) == (0, [RECOGNISE])
    guest_id = guests.create(subscriptions[0])

    shop.token = ben.token
    shop.script += "window.claims = Promise.all([pushkeep.claim(), pushkeep.claim()]);"
    shop.api_answers.clear()
    tabs = [tab, Tab(chromium)]
    for each in tabs:
        each.page.goto(shop.url)
        each.page.wait_for_function("() => 'claims' in window")
    shop.api_answers.set()

    results = [result for each in tabs for result in each.js("claims")]
    assert results.count(NO_GUEST) == 3
    assert {"status": "claimed", "guestId": guest_id} in results
    for each in tabs:
        expect(each.page.get_by_text("On in this browser.")).to_be_visible()
    assert (guests.holder_of(subscriptions[0]), held(tab), len(ben.live_records())) == (None, 0, 1)


@pytest.mark.parametrize("then", ["claims again", "logs out"])
def test_a_claim_whose_answer_is_lost(tab, shop, subscriptions, ben, then):
    opt_in(tab, shop)
    shop.token = ben.token
    tab.visit(shop.url)
    lose_next_answer(tab, "/guests/claim")
    assert tab.js("pushkeep.claim().catch((error) => error.code)") == "api_unreachable"

    if then == "claims again":
        assert tab.js("[await pushkeep.claim(), pushkeep.state]") == [NO_GUEST, "on"]
        assert (held(tab), len(ben.live_records())) == (0, 1)
    assert tab.js("pushkeep.logout()") == {"browser": "done", "server": "done"}
    assert (held(tab), ben.live_records()) == (None, [])


def test_only_a_site_with_guests_fetches_their_code(tab, shop, ana):
    fetched = []
    tab.page.route("**/pushkeep/guests**", lambda route: (fetched.append(route), route.abort()))
    assert tab.visit(shop.url) == "off"
    assert "guests: true" in tab.js("pushkeep.claim().catch((error) => error.message)")
    assert fetched == []

    shop.guests = True
    shop.script = shop.script.replace("getToken, ", "")
    assert tab.visit(shop.url) == "api-error"
    assert tab.js("pushkeep.error.code") == "guests_not_loaded"


def test_a_failing_get_token_neither_makes_nor_ends_a_guest(tab, shop, guests, subscriptions):
    shop.token = "not a JWT"
    assert tab.visit(shop.url) == "api-error"
    # Playwright's scripts count as clicks.
    tab.js("void Object.defineProperty(navigator, 'userActivation', {value: {isActive: false}})")
    refusal = tab.js("pushkeep.enable().catch((error) => error.code)")
    assert (refusal, held(tab)) == ("token_unavailable", None)

    shop.token = None
    guest_id = opt_in(tab, shop)
    shop.token = "not a JWT"
    assert tab.visit(shop.url) == "api-error"
    assert tab.js("pushkeep.logout()") == KEPT
    assert guests.holder_of(subscriptions[0]) == guest_id


def test_a_change_is_never_made_for_whoever_took_the_askers_place(
    tab, shop, guests, subscriptions, ben
):
    guest_id = opt_in(tab, shop)
    ben.send("For Ben")

    # A sign-in that the page has not heard of, and then a login that has run out.
    for token in (ben.token, None):
        erase = "pushkeep.account.erase().catch((error) => error.code)"
        assert tab.js(f"window.token = {json.dumps(token)}, {erase}") == "account_changed"
        tab.js("pushkeep.sync()")
    assert guests.holder_of(subscriptions[0]) == guest_id
    assert len(ben.call("GET", "/notifications")) == 1


def test_a_refused_claim_leaves_the_guest_as_they_were(tab, shop, guests, subscriptions, ben):
    opt_in(tab, shop)
    shop.token = ben.expired_token
    tab.visit(shop.url)
    assert tab.js("pushkeep.claim().catch((error) => error.status)") == 401

    tab.page.goto(f"{shop.url}/elsewhere")
    guests.erase(subscriptions[0])
    shop.token = None
    assert (tab.visit(shop.url), held(tab)) == ("off", None)


def test_a_site_with_no_login(tab, shop, guests, subscriptions):
    shop.script = shop.script.replace("getToken, ", "")
    shop.token = "never read"
    guest_id = opt_in(tab, shop)
    guests.send(guest_id, "Welcome")
    assert tab.visit(shop.url) == "on"
    expect(button(tab, "Notifications, Unread: 1")).to_be_visible()
    assert tab.js("pushkeep.claim()") == {"status": "signed-out", "guestId": None}

    # Removing the device is turning off, so the guest can still erase.
    tab.page.get_by_role("button", name="Remove").click()
    expect(button(tab, TURN_ON)).to_be_visible()
    assert (held(tab), tab.js("pushkeep.guestId")) == (None, guest_id)
    assert tab.js("(await pushkeep.account.erase()).stores")
