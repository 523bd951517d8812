"""An open page takes retracted notifications off the screen, in Chromium."""

import pytest
from playwright.sync_api import expect
from tests.browser.waiting import eventually

FOCUS = "dispatchEvent(new Event('focus'))"
# The client's one-minute timer becomes two seconds.
SHORT_MINUTE = """
    const wait = setTimeout;
    window.setTimeout = (work, ms, ...rest) => wait(work, ms === 60000 ? 2000 : ms, ...rest);
"""
# Well short of the minute after which the timer would do it anyway.
PROMPTLY_SECONDS = 20
LONGER_THAN_THE_GAP_MS = 6500


@pytest.fixture(autouse=True)
def _granted(chromium, shop):
    chromium.grant_permissions(["notifications"], origin=shop.url)


@pytest.fixture
def show(tab, desktop, ana):
    def show(title, **changes):
        """Puts it on screen, and answers its id."""
        push = ana.push_for(title) | changes
        tab.push(push)
        eventually(lambda: title in desktop.titles())
        return push["data"]["notification_id"]

    return show


def remove_components(tab):
    tab.js("document.querySelector('main').remove()")


def lookups(shop):
    return [path for path in shop.api_calls if path.startswith("/notifications/ntf_")]


def test_the_timer_closes_it_and_the_row_and_badge_follow(tab, desktop, shop, ana, show):
    tab.page.add_init_script(SHORT_MINUTE)
    tab.visit(shop.url)
    tab.js("document.querySelector('h1').after(document.createElement('pushkeep-inbox'))")
    show("Right")
    sent = show("Wrong")
    expect(tab.page.get_by_role("link")).to_have_count(2)
    tab.page.wait_for_timeout(LONGER_THAN_THE_GAP_MS)

    ana.retract(sent)

    eventually(lambda: desktop.titles() == ["Right"])
    expect(tab.page.get_by_role("link")).to_have_text(["Unread: Right"])
    expect(tab.page.get_by_role("button", name="Notifications, Unread: 1")).to_be_visible()


@pytest.mark.parametrize(
    "occasion",
    [
        FOCUS,
        "document.dispatchEvent(new Event('visibilitychange'))",
        "pushkeep.inbox.list()",
        "location.reload()",
    ],
)
def test_the_client_alone_closes_it(tab, desktop, shop, ana, show, occasion):
    tab.page.add_init_script("customElements.define = () => {}")
    tab.visit(shop.url)
    with tab.page.expect_response("**/notifications/ntf_*"):
        sent = show("Wrong")
    ana.retract(sent)

    tab.js(f"void {occasion}")

    eventually(lambda: desktop.titles() == [], PROMPTLY_SECONDS)


def test_only_the_apis_own_404_closes_it(tab, desktop, shop, ana, show):
    tab.page.add_init_script(SHORT_MINUTE)
    tab.visit(shop.url)
    remove_components(tab)
    sent = show("Wrong")
    tab.js(f"token = '{ana.expired_token}'")
    ana.retract(sent)

    def survives(event):
        # By the second request, the first one's answer has been acted on.
        for _ in range(2):
            tab.page.wait_for_event(event, lambda request: sent in request.url)
        assert desktop.titles() == ["Wrong"]

    survives("requestfinished")
    for status in [503, 404]:
        tab.page.route(f"**/{sent}", lambda route, _, s=status: route.fulfill(status=s, json={}))
        survives("requestfinished")
    tab.page.route(f"**/{sent}", lambda route: route.abort())
    survives("requestfailed")

    tab.page.unroute_all()
    tab.js(f"token = '{ana.token}'")
    eventually(lambda: desktop.titles() == [])


def test_with_none_of_ours_on_screen_nothing_is_asked_or_closed(tab, desktop, shop, ana):
    tab.page.add_init_script(SHORT_MINUTE)
    tab.visit(shop.url)
    tab.js("""(await navigator.serviceWorker.ready)
        .showNotification("The site's", {data: {notification_id: "ntf_unknown"}})""")
    tab.push("")
    eventually(lambda: len(desktop.titles()) == 2)
    remove_components(tab)
    tab.page.wait_for_timeout(2000)
    shop.api_calls.clear()

    tab.js(FOCUS)
    tab.page.wait_for_timeout(4000)

    assert shop.api_calls == []
    assert len(desktop.titles()) == 2


def test_many_on_screen_cost_few_requests_and_each_gets_its_turn(tab, desktop, shop, ana, show):
    ana.call("PATCH", "/preferences/me", {"max_per_day": 8})
    tab.visit(shop.url)
    remove_components(tab)
    # Deleted ones stay on screen and are in no list, so each needs a look-up.
    sent = [show(f"Number {number}") for number in range(8)]
    for each in sent:
        ana.call("DELETE", f"/notifications/{each}")
    tab.page.wait_for_timeout(LONGER_THAN_THE_GAP_MS)
    shop.api_calls.clear()

    for _ in range(20):
        tab.js(FOCUS)
    eventually(lambda: len(lookups(shop)) == 5, PROMPTLY_SECONDS)
    tab.page.wait_for_timeout(LONGER_THAN_THE_GAP_MS)
    assert len(shop.api_calls) == 6

    tab.js(FOCUS)
    eventually(lambda: set(lookups(shop)) == {f"/notifications/{each}" for each in sent})
    assert len(desktop.titles()) == 8


def test_a_push_that_took_its_place_meanwhile_stays(tab, desktop, shop, ana, show):
    tab.visit(shop.url)
    remove_components(tab)
    with tab.page.expect_response("**/notifications/ntf_*"):
        sent = show("Wrong", tag="ride")
    ana.retract(sent)
    shop.api_answers.clear()
    with tab.page.expect_request(f"**/{sent}"):
        tab.js(FOCUS)

    newer = show("Right", tag="ride")
    with tab.page.expect_response(f"**/{newer}"):
        shop.api_answers.set()

    assert desktop.titles() == ["Right"]
