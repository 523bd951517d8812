"""One mail in place of the single ones. The stack starts on a Tuesday at noon, UTC."""

import pytest
from tests.attention.collaboration import (
    change,
    comment,
    log,
    member,
    slots_taken,
    subjects,
    use_catalog,
)
from tests.broadcasts.crowd import broadcast, cancel
from tests.mail.limited_ses import LimitedSes
from tests.mail.mailbox import Parsed, link_in, refuse_mail
from tests.support.callers import ok

from pushkeep.digests import sending

pytestmark = pytest.mark.slow


def daily(count):
    return f"Your daily digest: {count} unread"


def titles_in(mail, *candidates):
    return [title for title in candidates if f"\n{title}\n" in mail["text"]]


def test_it_replaces_single_mails_and_comes_once_at_the_persons_time(stack, ada, sender):
    change(ada, email_digest="daily", timezone="Europe/Rome", max_per_day=1)
    sender.deliver(ada, kind="news", title="Pushed", ttl=60)
    capped = sender.deliver(ada, kind="news", title="Over the cap", ttl=60)
    assert capped["status"] == "suppressed"
    stack.advance(hours=18, minutes=59)
    assert stack.mail == []

    stack.advance(minutes=2)
    (mail,) = stack.mail
    assert mail["subject"] == daily(2)
    assert (
        mail["text"].index("News\n") < mail["text"].index("Over the") < mail["text"].index("Pushed")
    )
    assert slots_taken(stack) == 1
    assert sender.report(capped)["status"] == "sent"
    assert log(sender, capped) == [
        ("email", "accepted", "digest"),
        ("email", "suppressed", "digest"),
        ("webpush", "suppressed", "rate_limited"),
    ]
    stack.advance(days=4)
    assert len(stack.mail) == 1


def test_what_it_has_and_what_it_leaves_out(stack, ada, sender):
    change(ada, max_per_day=10)
    sender.deliver(ada, kind="news", title="Mailed before")
    sender.deliver(ada, kind="mentions", title="Mail was waiting")
    change(ada, email_digest="daily")
    for kind in ("security", "comments", "health", "unlisted"):
        sender.deliver(ada, kind=kind, title=f"Of {kind}", body=f"Body of {kind}", url=f"/{kind}")
    read, deleted, retracted = (sender.deliver(ada, title="Gone") for _ in range(3))
    ok(ada.put(f"/notifications/{read['id']}"))
    ok(ada.delete(f"/notifications/{deleted['id']}"), 204)
    ok(sender.post(f"/admin/notifications/{retracted['id']}/retract"), 204)
    sender.deliver(ada, kind="news", title="Refused since")
    change(ada, kinds={"news": {"enabled": False}})
    stack.advance(days=1)

    assert subjects(stack) == ["Mailed before", "Of security", daily(3)]
    digest = stack.mail[-1]
    wanted = ["Mail was waiting", "Health", "Of unlisted"]
    assert titles_in(digest, *wanted) == wanted
    assert "health" not in digest["text"] + digest["html"]


def test_a_cancelled_broadcast_stays_out(stack, ada):
    change(ada, email_digest="daily")
    cancelled, _ = (broadcast(stack, [ada]) for _ in range(2))
    stack.drain()
    cancel(stack, cancelled)
    stack.advance(days=1)
    assert subjects(stack) == [daily(1)]


def test_what_arrived_while_its_kind_was_off_stays_out(stack, ada, sender):
    change(ada, email_digest="daily")
    sender.deliver(ada, kind="comments")
    change(ada, kinds={"comments": {"email": True}})
    stack.advance(days=1)
    assert stack.mail == []


def test_it_lists_fifty_and_counts_the_rest_once(stack, ada, sender, monkeypatch):
    monkeypatch.setattr(sending, "MAX_MARKED", 51)
    change(ada, email_digest="daily")
    for number in range(54):
        sender.send(ada, title=f"Note {number}")
    stack.advance(days=3)
    (mail,) = stack.mail
    everything = [f"Note {number}" for number in range(54)]
    assert (mail["subject"], titles_in(mail, *everything)) == (daily(54), everything[4:])
    assert "And 4 more." in mail["text"]


def test_text_stays_text_and_the_link_stops_all_mail(stack, ada, sender):
    change(ada, email_digest="daily", lang="it")
    sender.deliver(ada, kind="news", title="<b>{count}</b>", body="x" * 4000, url='/a "b')
    stack.advance(days=1)
    (mail,) = stack.mail
    page = Parsed(mail["html"])
    assert "Novità<b>{count}</b>" + "x" * 199 + "…" in page.text
    assert page.links[0].endswith('/a%20"b')
    assert mail["headers"]["List-Unsubscribe"] == f"<{link_in(mail, 'unsubscribe')}>"

    stack.anonymous.post(link_in(mail, "unsubscribe"))
    sender.deliver(ada, kind="news")
    stack.advance(days=2)
    assert (len(stack.mail), ok(ada.get("/preferences/me"))["channel_email"]) == (1, False)
    assert "digest" not in [item["sk"] for item in stack.items()]


def test_a_weekly_one_comes_on_monday(stack, ada, sender):
    change(ada, email_digest="weekly", digest_at="06:30")
    sender.deliver(ada)
    stack.advance(days=5, hours=18, minutes=29)
    assert stack.mail == []
    stack.advance(minutes=2)
    assert subjects(stack) == ["Your weekly digest: 1 unread"]


def test_a_change_of_zone_or_time_moves_it_but_brings_no_second(stack, ada, sender):
    change(ada, email_digest="daily")
    sender.deliver(ada)
    change(ada, timezone="America/New_York")  # where it is 07:00
    stack.advance(hours=1, minutes=1)
    assert len(stack.mail) == 1

    sender.deliver(ada)
    change(ada, email_digest="off")
    change(ada, email_digest="daily", timezone="America/Los_Angeles")
    stack.advance(hours=26, minutes=55)
    assert len(stack.mail) == 1
    stack.advance(minutes=5)
    assert subjects(stack) == [daily(1), daily(1)]


def test_going_east_after_its_time_there_skips_no_day(stack, ada, sender):
    change(ada, email_digest="daily")
    stack.advance(days=1, hours=19)
    sender.deliver(ada)
    change(ada, timezone="Asia/Tokyo")
    stack.advance(hours=1, minutes=1)
    assert subjects(stack) == [daily(1)]


def test_a_change_while_it_is_being_sent_sets_the_next(stack, ada, sender):
    change(ada, email_digest="weekly")
    sender.deliver(ada)
    stack.calls.before("SendEmail", run=lambda: change(ada, email_digest="daily"))
    stack.advance(days=6)
    sender.deliver(ada)
    stack.advance(days=1)
    assert subjects(stack) == ["Your weekly digest: 1 unread", daily(1)]


def test_quiet_hours_hold_it(stack, ada, sender):
    change(ada, email_digest="daily", quiet_hours={"start": "22:00", "end": "09:00"})
    sender.deliver(ada)
    stack.advance(hours=20, minutes=59)
    assert stack.mail == []
    stack.advance(minutes=2)
    assert subjects(stack) == [daily(1)]


def test_a_batch_that_grew_after_one_digest_is_in_the_next(stack, ada, sender):
    use_catalog(stack, comments={"channels": {}})
    change(ada, email_digest="daily", digest_at="12:05")
    comment(sender, ada)
    stack.advance(minutes=7)
    comment(sender, ada)
    stack.advance(days=3)
    both = ("Bo commented on Plan", "2 comments on Plan")
    assert [titles_in(mail, *both) for mail in stack.mail] == [[title] for title in both]


def test_what_a_digest_had_is_not_mailed_again_when_digests_are_turned_off(stack, ada, sender):
    change(ada, email_digest="daily", digest_at="12:05")
    stack.drain()
    sender.send(ada, kind="news")
    stack.lose_messages()
    stack.calls.fail("UpdateItem", function="Deliver", times=2)
    stack.advance(minutes=5, seconds=30)
    assert subjects(stack) == [daily(1)]
    change(ada, email_digest="off")
    stack.advance(hours=1)
    assert (subjects(stack), len(ada.phone.pushes)) == ([daily(1)], 1)


def test_a_failed_one_is_retried_and_a_refused_one_leaves_all_to_the_next(stack, ada, sender):
    change(ada, email_digest="daily")
    sender.deliver(ada)
    refuse_mail(stack, "MessageRejected", 400)
    stack.advance(days=1)
    assert stack.mail == []
    sender.deliver(ada)
    refuse_mail(stack, "InternalFailure", 500, times=2)
    stack.advance(hours=20, minutes=5)
    assert subjects(stack) == [daily(2)]


def set_up_under_an_alias(admin):
    wishes = {"email": "bob@shop.example", "email_verified": True, "channel_email": True}
    ok(admin.patch("/admin/participants/bob/preferences", wishes | {"email_digest": "daily"}))
    admin.send("bob")


def test_linking_an_alias_brings_no_second_in_a_day(stack, admin):
    set_up_under_an_alias(admin)
    stack.advance(hours=21)
    bob = stack.participant(alias="bob")
    change(bob, timezone="America/New_York")
    admin.deliver(bob)
    stack.advance(hours=27)
    assert len(stack.mail) == 1
    stack.advance(hours=2)
    assert len(stack.mail) == 2


@pytest.mark.parametrize("linked_at_once", [False, True])
def test_it_follows_preferences_from_an_alias_to_its_subject(stack, admin, linked_at_once):
    set_up_under_an_alias(admin)
    if not linked_at_once:
        stack.drain()
    bob = stack.participant(alias="bob")
    bob.subscribe()
    admin.deliver(bob)
    stack.advance(days=1)
    admin.deliver(bob)
    stack.advance(days=1)
    assert subjects(stack) == [daily(2), daily(1)]


def test_many_at_one_time_keep_to_the_accounts_rate(stack, sender):
    people = [member(stack, f"{n}@shop.example", email_digest="daily") for n in range(12)]
    for person in people:
        sender.send(person)
    ses = LimitedSes(stack, per_second=2)
    stack.advance(days=1)
    assert len({mail["to"] for mail in stack.mail}) == len(stack.mail) == 12
    assert ses.refusals == 0
