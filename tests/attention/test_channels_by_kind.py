"""Which channels a kind takes, whether it counts towards the cap, and mail only if needed."""

import pytest
from tests.attention.collaboration import change, log, pushed, slots_taken, subjects, use_catalog
from tests.broadcasts.crowd import broadcast
from tests.mail.mailbox import link_in
from tests.support.callers import ok

PUSHED = ("webpush", "accepted", "")
MAILED = ("email", "accepted", "")


def off(channel):
    return channel, "suppressed", "channel_disabled"


def test_a_switch_overrides_the_catalogue_for_its_kind_alone(ada, sender):
    assert log(sender, sender.deliver(ada, kind="comments")) == [off("email"), PUSHED]
    change(ada, kinds={"comments": {"push": False, "email": True}})
    assert log(sender, sender.deliver(ada, kind="Comments")) == [MAILED, off("webpush")]
    assert log(sender, sender.deliver(ada, kind="news")) == [MAILED, PUSHED]


def test_with_both_off_it_is_only_in_the_inbox_and_takes_no_slot(stack, ada, sender):
    change(ada, kinds={"comments": {"push": False}})
    assert sender.deliver(ada, kind="comments")["status"] == "suppressed"
    assert (len(ada.inbox()), slots_taken(stack)) == (1, 0)


def test_the_email_switch_and_a_refusal_stand_above_a_kinds_switches(ada, sender):
    change(ada, channel_email=False, kinds={"comments": {"email": True}})
    assert log(sender, sender.deliver(ada, kind="comments")) == [PUSHED]
    change(ada, kinds={"comments": {"enabled": False, "push": True}})
    refused = sender.deliver(ada, kind="comments")
    assert log(sender, refused) == [("webpush", "suppressed", "kind_disabled")]


def test_a_switch_stops_a_retry(stack, ada, sender):
    ada.phone.answer(503)
    sent = sender.deliver(ada, kind="news")
    change(ada, kinds={"news": {"push": False}})
    stack.advance(minutes=1)
    assert (pushed(ada), log(sender, sent)) == ([], [MAILED, off("webpush")])


def test_unsubscribing_from_news_leaves_security_mail(stack, ada, sender):
    sender.deliver(ada, kind="news", title="First news")
    assert stack.anonymous.post(link_in(stack.mail[0], "unsubscribe")).status_code == 200
    sender.deliver(ada, kind="news", title="More news")
    sender.deliver(ada, kind="security", title="New sign-in")
    assert subjects(stack) == ["First news", "New sign-in"]
    assert len(pushed(ada)) == 3


def test_an_uncapped_kind_takes_no_slot_but_keeps_quiet_hours_and_refusal(stack, ada, sender):
    change(ada, max_per_day=1)
    for kind in ("mentions", "news", "comments", "mentions"):
        sender.deliver(ada, kind=kind, title=kind)
    assert (pushed(ada), slots_taken(stack)) == (["mentions", "news", "mentions"], 1)

    change(ada, quiet_hours={"start": "11:00", "end": "13:00"})
    assert sender.deliver(ada, kind="mentions")["status"] == "pending"
    change(ada, kinds={"mentions": {"enabled": False}})
    assert sender.deliver(ada, kind="mentions")["status"] == "suppressed"


@pytest.mark.parametrize("as_broadcast", [False, True], ids=["send", "broadcast"])
def test_the_mail_follows_the_push_and_its_ttl_starts_then(stack, ada, sender, as_broadcast):
    use_catalog(stack, mentions={"capped": True})
    fields = {"kind": "mentions", "title": "You", "ttl": 120}
    broadcast(stack, [ada], **fields) if as_broadcast else sender.send(ada, **fields)
    stack.advance(minutes=9, seconds=50)
    assert (pushed(ada), subjects(stack)) == (["You"], [])
    stack.advance(minutes=2)
    assert (pushed(ada), subjects(stack), slots_taken(stack)) == (["You"], ["You"], 1)


@pytest.mark.parametrize("editable", [True, False])
def test_no_mail_follows_what_was_read_clicked_or_deleted(stack, ada, sender, editable):
    use_catalog(stack, mentions={"editable": editable})
    read, clicked, deleted = (sender.deliver(ada, kind="mentions") for _ in range(3))
    ok(ada.put(f"/notifications/{read['id']}"))
    token = ada.phone.pushes[1].json["data"]["click_tracking_token"]
    ok(stack.anonymous.post("/notifications/track-click", {"token": token}))
    ok(ada.delete(f"/notifications/{deleted['id']}"), 204)
    stack.advance(minutes=11)
    assert stack.mail == []
    assert [log(sender, each) for each in (read, clicked, deleted)] == [
        [("email", "skipped", reason), PUSHED]
        for reason in ("already_read", "already_clicked", "deleted")
    ]


def test_a_channel_that_is_off_does_not_keep_a_waiting_send_from_being_withdrawn(
    stack, ada, sender
):
    change(ada, quiet_hours={"start": "11:00", "end": "13:00"})
    withdrawn, kept = (sender.deliver(ada, kind="comments", title=title) for title in "AB")
    assert log(sender, withdrawn) == [off("email")]
    for _ in range(2):
        ok(sender.delete(f"/admin/notifications/{withdrawn['id']}"), 204)
    stack.advance(hours=2)
    assert pushed(ada) == ["B"]
    assert sender.delete(f"/admin/notifications/{kept['id']}").status_code == 409


def test_someone_without_email_leaves_no_work_behind(stack, ada, sender):
    change(ada, channel_email=False)
    sender.deliver(ada, kind="mentions")
    assert [item for item in stack.items() if item.get("job", "").startswith("deliver")] == []
