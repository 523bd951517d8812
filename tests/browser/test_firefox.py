"""The whole lifecycle in Firefox, which really subscribes, decrypts and rotates."""

import json
from datetime import datetime

import pytest
from tests.browser.person import RICH
from tests.browser.waiting import eventually

TURN_ON = "Turn on notifications"
DONE = {"browser": "done", "server": "done"}
OPT_IN_TEXT = """document.querySelector("pushkeep-settings").shadowRoot
    .querySelector("pushkeep-opt-in").shadowRoot.textContent"""
# Closing a notification is not awaitable, and Firefox takes one down by itself after 20 seconds.
CLOSING_SECONDS = 10


def endpoint(firefox):
    return firefox.js("(await subscription())?.endpoint")


def opt_in(firefox, shop):
    firefox.visit(shop.url)
    firefox.set_permission("granted")
    firefox.click_opt_in(TURN_ON)
    eventually(lambda: firefox.js("pushkeep.state") == "on")


def receives(firefox, person, title):
    sent = person.send(title)
    eventually(lambda: title in firefox.js("shown()"))
    return sent


@pytest.fixture
def subscribed(firefox, shop, ana):
    opt_in(firefox, shop)


def test_from_the_prompt_through_a_click_and_a_rotation_to_turning_off(firefox, relay, shop, ana):
    assert firefox.visit(shop.url) == "off"
    assert firefox.js("[Notification.permission, prompts]") == ["default", 0]
    firefox.click_opt_in(TURN_ON)
    firefox.answer_prompt(allow=True)
    eventually(lambda: firefox.js("pushkeep.state") == "on")
    [first] = ana.live_records()
    assert (first["origin"], first["serviceWorkerScope"]) == (shop.url, "/")

    title = "Заказ отправлен 📦"
    sent = ana.send({"en": title}, url="/orders/7", **RICH)
    eventually(lambda: firefox.js("shown()"))
    assert firefox.js("""(await (await navigator.serviceWorker.ready).getNotifications())
        .map(({lang, dir, icon, data}) => [lang, dir, icon, data.pushkeep.custom])""") == [
        ["en", "ltr", RICH["icon"], RICH["data"]]
    ]
    firefox.click_notification(title)
    eventually(lambda: f"{shop.url}/orders/7" in firefox.open_urls())
    eventually(lambda: ana.notification(sent)["clicked_at"])

    old = relay.channel(endpoint(firefox))
    firefox.leave()
    relay.forget_browsers()
    eventually(lambda: [r for r in ana.live_records() if r["rotatedFrom"] == first["recordId"]])
    ana.send("With the site closed", url="/orders/8")
    firefox.click_notification("With the site closed")
    eventually(lambda: f"{shop.url}/orders/8" in firefox.open_urls())
    firefox.leave()
    assert firefox.visit(shop.url) == "on"
    assert len(old.attempts) == len(relay.channel(endpoint(firefox)).pushes) == 1

    firefox.click_opt_in("Turn off")
    eventually(lambda: firefox.js("pushkeep.state") == "off")
    assert endpoint(firefox) is None
    assert ana.outcomes(ana.send("Too late")) == [("skipped", "no_subscriptions")]


@pytest.mark.usefixtures("subscribed")
def test_a_clicked_push_opens_its_link_and_counts_as_read(firefox, shop, ana):
    badge = "document.querySelector('pushkeep-bell').shadowRoot.querySelector('.badge').textContent"
    sent = ana.send("Shipped", url="/orders/9")
    eventually(lambda: firefox.js(badge) == "1")
    firefox.leave()

    firefox.click_notification("Shipped")

    eventually(lambda: f"{shop.url}/orders/9" in firefox.open_urls())
    eventually(lambda: ana.notification(sent)["read_at"])
    assert ana.call("GET", "/notifications/unread-count")["count"] == 0


def test_a_guest_gets_a_broadcast_signs_in_and_gets_one_push_as_that_person(
    firefox, relay, shop, guests, ben
):
    assert firefox.visit(shop.url) == "off"
    assert shop.api_calls == []
    firefox.click_opt_in(TURN_ON)
    firefox.answer_prompt(allow=True)
    eventually(lambda: firefox.js("pushkeep.state") == "on")
    guest_id = firefox.js("pushkeep.guestId")
    subscription = firefox.js("subscription()")
    device = relay.channel(subscription["endpoint"])

    broadcast = guests.broadcast("For everyone")
    eventually(lambda: firefox.js("shown()") == ["For everyone"])
    assert firefox.js("(await pushkeep.inbox.list()).items[0].title") == "For everyone"
    eventually(lambda: guests.is_done(broadcast))  # Or it could still reach Ben's inbox.

    shop.token = ben.token
    assert firefox.visit(shop.url) == "off"
    assert firefox.js("pushkeep.claim()") == {"status": "claimed", "guestId": guest_id}
    assert firefox.js("[pushkeep.state, pushkeep.guestId, prompts]") == ["on", None, 0]
    assert firefox.js("subscription()") == subscription

    # A guest who was left behind would get this one as well.
    broadcast = guests.broadcast("For Ben, once")
    eventually(lambda: "For Ben, once" in firefox.js("shown()"))
    eventually(lambda: guests.is_done(broadcast))
    assert len(device.attempts) == 2  # One for each broadcast.
    [item] = ben.call("GET", "/notifications")
    assert item["id"] in firefox.js("""(await (await navigator.serviceWorker.ready)
        .getNotifications()).map(({data}) => data.pushkeep.notification_id)""")

    assert firefox.js("window.token = null, pushkeep.logout()") == DONE
    assert (endpoint(firefox), ben.live_records()) == (None, [])
    eventually(lambda: firefox.js("pushkeep.state") == "off")


def test_a_guest_needs_a_click_and_is_renewed_and_rotated_by_the_worker(
    firefox, relay, shop, guests
):
    firefox.visit(shop.url)
    firefox.set_permission("granted")
    assert firefox.js("pushkeep.enable().catch((error) => error.code)") == "click_required"
    assert endpoint(firefox) is None
    firefox.click_opt_in(TURN_ON)
    eventually(lambda: firefox.js("pushkeep.state") == "on")
    guest_id = firefox.js("pushkeep.guestId")

    # A page of the site with no client, so that only the worker acts.
    firefox.load(f"{shop.url}/elsewhere")
    stored = "(await (await import('/pushkeep/store.js')).load())"
    first = firefox.js(f"{stored}.consent.records[0].recordId")
    firefox.js(f"""(await import('/pushkeep/store.js')).save(
        ((state) => (state.consent.renewedAt = 0, state))({stored}))""")
    guests.send(guest_id, "A day later")
    eventually(lambda: "/webpush/rotate" in shop.api_calls)
    relay.forget_browsers()
    eventually(lambda: firefox.js(f"{stored}.consent.records[0].recordId") != first)

    assert firefox.visit(shop.url) == "on"
    assert firefox.js("pushkeep.guestId") == guest_id
    guests.send(guest_id, "On the new endpoint")
    eventually(lambda: "On the new endpoint" in firefox.js("shown()"))

    subscription = firefox.js("subscription()")
    firefox.leave()
    firefox.load(f"{shop.url}/elsewhere")
    firefox.set_permission("denied")
    assert firefox.visit(shop.url) == "denied"
    assert guests.holder_of(subscription) is None


def test_the_demo_page_on_the_apis_own_origin(firefox, stack):
    def text(element_id):
        return firefox.js(f"document.getElementById('{element_id}').textContent")

    firefox.load(stack.url)
    firefox.set_permission("granted")
    firefox.click_opt_in(TURN_ON)
    eventually(lambda: text("subscription") == "active")

    firefox.js("document.getElementById('send').requestSubmit()")
    firefox.click_notification("Order 1042 shipped")

    eventually(lambda: "clicked" in text("sends") and "Order 1042 shipped" in text("pushes"))
    assert text("device-name") == "This browser"

    firefox.js("document.getElementById('send-batch').click()")
    eventually(lambda: "5 comments" in text("sends") and "Bruno commented" in text("pushes"))
    firefox.js("document.querySelector('#sends button').click()")
    eventually(lambda: "Bruno commented" not in text("pushes"))


@pytest.mark.usefixtures("subscribed")
def test_a_retraction_closes_the_notification_without_a_push(firefox, relay, ana):
    sent = receives(firefox, ana, "Wrong")
    receives(firefox, ana, "Right")

    ana.retract(sent)
    firefox.js("dispatchEvent(new Event('focus'))")

    eventually(lambda: firefox.js("shown()") == ["Right"], CLOSING_SECONDS)
    assert len(relay.channel(endpoint(firefox)).attempts) == 2


def test_granted_permission_alone_subscribes_nobody(firefox, shop, ana):
    firefox.visit(shop.url)
    firefox.set_permission("granted")

    assert firefox.visit(shop.url) == "off"
    assert endpoint(firefox) is None
    assert ana.records() == []


def test_the_prompt_needs_a_click(firefox, shop, ana):
    firefox.visit(shop.url)

    assert firefox.js("pushkeep.enable().catch((error) => error.code)") == "click_required"
    assert firefox.js("prompts") == 0


def test_a_refusal_is_final_and_leaves_the_inbox(firefox, shop, ana):
    firefox.visit(shop.url)
    firefox.click_opt_in(TURN_ON)
    firefox.answer_prompt(allow=False)
    eventually(lambda: firefox.js("pushkeep.state") == "denied")
    ana.send("Still here")

    assert firefox.visit(shop.url) == "denied"
    assert firefox.js("[await pushkeep.enable(), prompts]") == ["denied", 0]
    assert firefox.js("(await pushkeep.inbox.list()).items[0].title") == "Still here"


@pytest.mark.parametrize(
    ("permission", "state", "reason"),
    [("denied", "denied", "permission_denied"), ("prompt", "off", "subscription_lost")],
)
@pytest.mark.usefixtures("subscribed")
def test_taking_permission_back_ends_the_record(firefox, shop, ana, permission, state, reason):
    firefox.set_permission(permission)

    eventually(lambda: firefox.js("pushkeep.state") == state)
    eventually(lambda: [record["reason"] for record in ana.records()] == [reason])

    firefox.set_permission("granted")
    assert firefox.visit(shop.url) == "off"
    assert endpoint(firefox) is None


@pytest.mark.usefixtures("subscribed")
def test_a_visit_renews_a_subscription_that_the_push_service_forgot(firefox, relay, shop, ana):
    forgotten = endpoint(firefox)
    relay.channel(forgotten).forget()
    assert ana.outcomes(ana.send("Lost")) == [("stale", "gone")]

    assert firefox.visit(shop.url) == "on"
    assert endpoint(firefox) != forgotten
    receives(firefox, ana, "Found")


@pytest.mark.usefixtures("subscribed")
def test_a_visit_finishes_a_rotation_that_the_worker_could_not_report(firefox, relay, shop, ana):
    shop.api_is_down = True
    relay.forget_browsers()
    eventually(lambda: "/webpush/rotate" in shop.api_refused)
    shop.api_is_down = False

    assert firefox.visit(shop.url) == "on"
    receives(firefox, ana, "After the outage")


@pytest.mark.parametrize("given", ["null, null", "null, await fresh()", "old, await fresh()"])
def test_a_change_event_as_other_browsers_shape_it(firefox, shop, ana, given):
    # Firefox gives the old subscription alone, so the other shapes are acted out.
    shop.worker += f"""onmessage = (message) => message.waitUntil((async () => {{
        const old = await registration.pushManager.getSubscription();
        const fresh = () => registration.pushManager.subscribe(old.options);
        await old.unsubscribe();
        const [oldSubscription, newSubscription] = [{given}];
        const waitUntil = (work) => message.waitUntil(work);
        const event = new Event("pushsubscriptionchange");
        dispatchEvent(Object.assign(event, {{oldSubscription, newSubscription, waitUntil}}));
    }})());"""
    opt_in(firefox, shop)

    firefox.js("(await navigator.serviceWorker.ready).active.postMessage('')")

    eventually(lambda: [record for record in ana.live_records() if record["rotatedFrom"]])
    receives(firefox, ana, "On the new endpoint")


@pytest.mark.usefixtures("subscribed")
def test_a_worker_that_cannot_subscribe_again_leaves_the_record_rotating(firefox, relay, ana):
    firefox.leave()
    relay.refuses_subscriptions = True
    relay.forget_browsers()

    eventually(lambda: [record["subscriptionState"] for record in ana.records()] == ["rotating"])


@pytest.mark.usefixtures("subscribed")
def test_removal_from_another_device_is_followed_on_the_next_visit(firefox, shop, ana):
    ana.call("POST", "/webpush/unsubscribe", {"record_id": ana.records()[0]["recordId"]})

    assert firefox.visit(shop.url) == "off"
    assert endpoint(firefox) is None


@pytest.mark.parametrize(("action", "signed_in"), [("disable", True), ("logout", False)])
@pytest.mark.usefixtures("subscribed")
def test_an_ending_while_the_api_is_down_completes_on_the_next_load(
    firefox, shop, ana, action, signed_in
):
    secrets = [endpoint(firefox), shop.token]
    stored = firefox.js("store.load()")
    shop.api_is_down = True
    assert firefox.js(f"pushkeep.{action}()") == {"browser": "done", "server": "pending"}
    assert endpoint(firefox) is None
    assert len(ana.live_records()) == 1
    kept = json.dumps([stored, firefox.js("[await store.load(), localStorage, sessionStorage]")])
    assert ana.records()[0]["recordId"] in kept
    assert not any(secret in kept for secret in [*secrets, ana.id])

    shop.api_is_down = False
    shop.token = shop.token if signed_in else None
    assert firefox.visit(shop.url) == ("off" if signed_in else "signed-out")
    assert [record["reason"] for record in ana.records()] == [
        "unsubscribed" if signed_in else "logout"
    ]
    assert firefox.js("(await store.load()).pending") == []


@pytest.mark.usefixtures("subscribed")
def test_a_marker_is_dropped_after_a_week(firefox, shop):
    shop.api_is_down = True
    firefox.js("pushkeep.disable()")

    for days, markers in [(6, 1), (8, 0)]:
        firefox.js(f"window.Date.now = () => +new Date() + {days} * 864e5, pushkeep.sync()")
        assert firefox.js("(await store.load()).pending.length") == markers


@pytest.mark.usefixtures("subscribed")
def test_logout_works_once_the_token_is_gone_and_clears_the_screen(firefox, shop, ana):
    receives(firefox, ana, "For Ana only")
    shop.token = None
    assert firefox.visit(shop.url) == "signed-out"
    assert len(ana.live_records()) == 1

    assert firefox.js("pushkeep.logout()") == DONE
    assert [record["reason"] for record in ana.records()] == ["logout"]
    assert endpoint(firefox) is None
    eventually(lambda: firefox.js("shown()") == [], CLOSING_SECONDS)


@pytest.mark.parametrize("api_is_down", [False, True])
@pytest.mark.usefixtures("subscribed")
def test_two_accounts_never_see_each_others_pushes(firefox, relay, shop, ana, ben, api_is_down):
    receives(firefox, ana, "For Ana")
    anas = relay.channel(endpoint(firefox))

    shop.token, shop.api_is_down = ben.token, api_is_down
    assert firefox.visit(shop.url) == ("api-error" if api_is_down else "off")
    assert endpoint(firefox) is None
    eventually(lambda: firefox.js("shown()") == [], CLOSING_SECONDS)
    shop.api_is_down = False
    opt_in(firefox, shop)

    assert [record["reason"] for record in ana.records()] == ["logout"]
    assert ana.outcomes(ana.send("For Ana again")) == [("skipped", "no_subscriptions")]
    receives(firefox, ben, "For Ben")
    assert firefox.js("shown()") == ["For Ben"]
    assert len(anas.attempts) == 1


@pytest.mark.usefixtures("subscribed")
def test_topics_share_a_subscription_and_end_one_by_one(firefox, ana):
    shared = endpoint(firefox)
    firefox.js("pushkeep.enable({purpose: 'order-status', communityId: 'rome'})")
    assert len(ana.live_records()) == 2

    outcome = firefox.js("pushkeep.disable({purpose: 'general'})")
    assert outcome == {"browser": "kept", "server": "done"}
    assert [record["communityId"] for record in ana.live_records()] == ["rome"]
    assert endpoint(firefox) == shared

    assert firefox.js("pushkeep.disable({communityId: 'rome'})") == DONE
    assert ana.live_records() == []


@pytest.mark.usefixtures("subscribed")
def test_turning_off_one_topic_without_a_token_spares_the_others(firefox, shop, ana):
    firefox.js("pushkeep.enable({purpose: 'order-status'})")

    outcome = firefox.js("window.token = null, pushkeep.disable({purpose: 'general'})")
    assert outcome == {"browser": "kept", "server": "pending"}

    assert firefox.visit(shop.url) == "on"
    assert [record["purpose"] for record in ana.live_records()] == ["order-status"]


@pytest.mark.usefixtures("subscribed")
def test_logout_drops_the_subscription_when_storage_fails(firefox):
    firefox.js("void (indexedDB.open = () => { throw new DOMException('', 'UnknownError') })")

    assert firefox.js("pushkeep.logout()") == {"browser": "done", "server": "failed"}
    assert endpoint(firefox) is None


@pytest.mark.usefixtures("subscribed")
def test_the_panel_says_that_the_server_has_not_heard_until_it_has(firefox, shop, ana):
    shop.api_is_down = True
    firefox.click_opt_in("Turn off")
    eventually(lambda: "has not confirmed" in firefox.js(OPT_IN_TEXT))

    shop.api_is_down = False
    firefox.js("dispatchEvent(new Event('online'))")

    eventually(lambda: "has not confirmed" not in firefox.js(OPT_IN_TEXT))
    assert ana.live_records() == []


def test_a_push_service_error_is_told_apart_and_can_be_retried(firefox, relay, shop, ana):
    firefox.visit(shop.url)
    firefox.set_permission("granted")
    relay.refuses_subscriptions = True
    firefox.click_opt_in(TURN_ON)
    eventually(lambda: firefox.js("pushkeep.state") == "push-service-error")
    assert firefox.js("pushkeep.inbox.unreadCount()")["count"] == 0

    relay.refuses_subscriptions = False
    firefox.click_opt_in(TURN_ON)
    eventually(ana.live_records)


@pytest.mark.usefixtures("subscribed")
def test_a_new_worker_renews_retention_daily_from_the_first_stored_format(firefox, shop, ana):
    def retained_until():
        return datetime.fromisoformat(ana.records()[0]["retentionUntil"])

    before = retained_until()
    # Format 1 is spelled out, so that a renamed field fails here and not in people's browsers.
    firefox.js("""store.load().then(({apiUrl, consent}) => store.save({
        version: 1, apiUrl, pending: [], fromAnotherRelease: "kept",
        consent: {
          account: consent.account, scope: consent.scope, deviceToken: consent.deviceToken,
          records: consent.records, key: consent.key, keyVersion: consent.keyVersion,
          renewedAt: Date.now() - 25 * 3600e3,
        },
    }))""")
    shop.worker += "skipWaiting();"
    firefox.js("""navigator.serviceWorker.ready.then((registration) => new Promise((resolve) => {
        registration.onupdatefound = () => (registration.installing.onstatechange =
          ({target}) => target.state === "activated" && resolve());
        registration.update();
    }))""")

    shop.api_answers.clear()
    ana.send("First")
    # The worker holds the lock while it waits for the API.
    held = "(await navigator.locks.query()).held.map((lock) => lock.name)"
    eventually(lambda: "pushkeep" in firefox.js(held))
    assert firefox.js("shown()") == ["First"]
    shop.api_answers.set()
    eventually(lambda: retained_until() > before)
    receives(firefox, ana, "Second")
    firefox.js("navigator.locks.request('pushkeep', () => {})")
    assert shop.api_calls.count("/webpush/rotate") == 1
    assert firefox.js("(await store.load()).fromAnotherRelease") == "kept"


@pytest.mark.usefixtures("subscribed")
def test_erasing_the_account_drops_the_subscription(firefox, shop):
    assert firefox.js("pushkeep.account.erase()")["stores"]

    assert firefox.js("[pushkeep.state, await subscription()]") == ["off", None]
    assert firefox.js("store.load()") == {"version": 1, "apiUrl": shop.api_url, "pending": []}


@pytest.mark.usefixtures("subscribed")
def test_a_subscription_on_a_key_that_the_server_lacks_is_replaced_by_a_new_opt_in(
    firefox, shop, ana
):
    firefox.js("""(async () => {
        const stored = await store.load(), old = await subscription();
        await store.save({...stored, consent: {...stored.consent, keyVersion: "retired"}});
        await old.unsubscribe();
        await (await navigator.serviceWorker.ready).pushManager.subscribe(old.options);
    })()""")

    assert firefox.visit(shop.url) == "off"
    opt_in(firefox, shop)
    receives(firefox, ana, "On the current key")


@pytest.mark.usefixtures("subscribed")
def test_a_batch_replaces_its_first_push_on_screen(firefox, stack, relay, ana):
    ana.comment("Bruno")
    eventually(lambda: firefox.js("shown()") == ["Bruno commented on Moka"])
    ana.comment("Carla")
    ana.comment("Dario")

    stack.timeline.advance(10 * 60)

    eventually(lambda: firefox.js("shown()") == ["3 comments on Moka"], CLOSING_SECONDS)
    assert len(relay.channel(endpoint(firefox)).pushes) == 2
