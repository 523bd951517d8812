"""The page at `/` of the local stack, as someone with no internet meets it."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from pushkeep_cli.local.stack import Stack

ROME = ZoneInfo("Europe/Rome")  # The browser's.

NO_PUSH_SERVICE = """
    Object.defineProperty(navigator, "onLine", {value: true});
    PushManager.prototype.subscribe = () => Promise.reject(new DOMException("", "AbortError"));
"""


@pytest.fixture
def stack():
    """A stack of its own for each test, since the page's users are fixed and its clock moves."""
    with Stack() as stack:
        stack.timeline.start()
        yield stack


@pytest.fixture
def page(tab, stack):
    tab.page.add_init_script("Object.defineProperty(navigator, 'onLine', {value: false})")
    tab.page.goto(stack.url)
    click(tab.page, "Turn on notifications")
    expect(tab.page.locator("#subscription")).to_have_text("active")
    return tab.page


def click(page, name):
    page.get_by_role("button", name=name).click()


def use_catalog(stack, folder, text):
    (folder / "own.yaml").write_text(text)
    stack.configure({"CATALOG_PATH": str(folder / "own.yaml")})


def send(page, title):
    page.get_by_label("Title").fill(title)
    click(page, "Send notification")
    return page.locator("#sends li").filter(has_text=title)


def test_a_push_its_click_a_lost_subscription_and_its_renewal(tab, page):
    expect(page.get_by_role("heading", name="Simulated device")).to_be_visible()

    logged = send(page, "First")
    expect(page.locator("#delivery")).to_have_text("accepted")
    expect(page.get_by_role("link", name="Unread: First")).to_be_visible()
    assert tab.accessibility_faults() == []
    page.locator("#pushes").get_by_role("button", name="First").click()
    expect(logged).to_contain_text("clicked")

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        click(page, "Forget the subscription")
    expect(send(page, "Second")).to_contain_text("410")
    expect(page.locator("#delivery")).to_have_text("stale")

    click(page, "Visit again")
    expect(page.locator("#journal")).to_contain_text("rotated")
    send(page, "Third")
    expect(page.locator("#pushes")).to_contain_text("Third")


def test_the_clock_brings_a_scheduled_send_and_ends_retention(page):
    page.get_by_label("When").select_option("In an hour")
    expect(send(page, "Later")).to_contain_text("scheduled")

    click(page, "+1 day")
    expect(page.locator("#sends")).not_to_contain_text("scheduled")
    expect(page.locator("#pushes")).to_contain_text("Later")

    click(page, "+91 days")
    expect(page.locator("#subscription")).to_have_text("expired")


def test_a_broadcast_reaches_another_user(page):
    page.get_by_role("combobox", name="To", exact=True).select_option("All three")
    expect(send(page, "Sale")).to_contain_text("done")
    expect(page.locator("#pushes")).to_contain_text("Sale")

    page.get_by_label("Signed in as").select_option("bruno")
    expect(page.get_by_role("button", name="Notifications, Unread: 1")).to_be_visible()
    expect(page.locator("#subscription")).to_have_text("none")
    expect(page.locator("#pushes")).to_be_empty()


def test_a_batch_shows_once_and_is_retracted(page):
    pushes = page.locator("#pushes li")
    rows = page.locator("pushkeep-inbox").get_by_role("link")

    click(page, "Send five comments")
    expect(rows).to_have_text(["Unread: 5 comments on your review"])
    expect(pushes).to_contain_text(["Bruno commented on your review"])

    click(page, "End the window")
    expect(pushes).to_contain_text(["5 comments on your review"])
    expect(pushes).to_have_count(1)

    click(page, "Retract")
    expect(page.locator("#sends")).to_contain_text("retracted")
    expect(rows).to_have_count(0)
    expect(pushes).to_have_count(0)


def test_a_digest_arrives_as_one_mail(page):
    mails = page.locator("#mail li")

    click(page, "Start a digest")
    expect(page.get_by_role("combobox", name="Digest")).to_have_value("daily")
    expect(page.locator("#sends li")).to_have_count(3)
    click(page, "Wait a day for it")

    expect(mails).to_have_count(1)
    for number in ["1043", "1044", "1045"]:
        expect(mails).to_contain_text(f"Order {number}")


def test_a_catalogue_without_a_batch_rule(tab, stack, tmp_path):
    use_catalog(stack, tmp_path, "languages: [en]")
    tab.page.goto(stack.url)

    expect(tab.page.get_by_text("No rule in this catalogue has a batch")).to_be_visible()
    expect(tab.page.get_by_role("button", name="End the window")).to_be_hidden()
    expect(send(tab.page, "Plain")).to_contain_text("no_subscriptions")
    expect(tab.page.locator("#problem")).to_be_empty()


def test_a_catalogue_with_a_batch_rule_of_its_own(tab, stack, tmp_path):
    batch = "{by: [post], window: 1h, title: '{count} likes on {post}'}"
    rule = f"{{title: '{{fan}} likes it', body: Nice, batch: {batch}}}"
    use_catalog(stack, tmp_path, f"rules: {{liked: {rule}}}")
    tab.page.goto(stack.url)

    click(tab.page, "Send five events")

    expect(tab.page.get_by_role("link", name="5 likes on post")).to_be_visible()


def test_mail_is_confirmed_from_the_page_and_waits_out_quiet_hours(stack, page):
    mail = page.locator("#mail")
    page.get_by_label("Email address").fill("ada@example.org")
    click(page, "Save")
    mail.get_by_text("To ada@example.org").click()
    shown = mail.frame_locator("iframe")
    confirm = shown.get_by_role("link", name="Confirm this address")
    expect(confirm).to_have_css("color", "rgb(255, 255, 255)")  # No policy blocks its styles.
    assert mail.locator("iframe").evaluate("(frame) => frame.contentDocument") is None
    with page.expect_popup() as popup:
        confirm.click()
    with popup.value.expect_navigation():
        popup.value.get_by_role("button").click()
    popup.value.close()

    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("switch", name="Quiet hours").click()
    midnight = datetime.combine(datetime.now(ROME) + timedelta(days=2), time(), ROME)
    stack.timeline.advance(midnight.timestamp() - stack.clock.now())
    page.get_by_text("Image, icon and actions").click()
    page.get_by_label("First action").fill("Track it")
    expect(send(page, "At night")).to_contain_text("pending")
    page.get_by_role("combobox", name="Kind").select_option("Security")
    expect(send(page, "Cannot wait")).to_contain_text("email accepted")
    expect(mail).to_contain_text("Security")
    expect(mail).not_to_contain_text("At night")

    click(page, "+1 day")
    expect(mail).to_contain_text("At night")
    expect(page.locator("#pushes")).to_contain_text("At night")
    newest = mail.locator("li").first
    newest.get_by_text("To ada@example.org").click()
    expect(newest.frame_locator("iframe").get_by_role("link", name="Track it")).to_be_visible()


def test_the_simulated_device_steps_in_when_the_push_service_fails(chromium, tab, stack):
    chromium.grant_permissions(["notifications"], origin=stack.url)
    tab.page.add_init_script(NO_PUSH_SERVICE)
    tab.page.goto(stack.url)
    expect(tab.page.get_by_role("heading", name="This browser")).to_be_visible()

    click(tab.page, "Turn on notifications")

    expect(tab.page.get_by_text("push service is out of reach")).to_be_visible()
