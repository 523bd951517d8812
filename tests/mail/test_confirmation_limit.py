"""One person causes at most five confirmation mails a day, whatever they close or link."""

from datetime import timedelta
from itertools import count

import pytest
from tests.identity.people import HOUR, NOW, me
from tests.support.callers import ok

from pushkeep.participants.preferences import Preferences
from pushkeep.preferences.confirmations import is_within_limits

_numbers = count()


def give_addresses(caller, number, path="/preferences/me"):
    for _ in range(number):
        ok(caller.put(path, {"max_per_day": 3, "email": f"to{next(_numbers)}@shop.example"}))
        caller.stack.drain()


@pytest.mark.parametrize(
    ("earlier", "own", "last_sent", "allowed"),
    [
        ([], [NOW] * 4, None, True),
        ([], [NOW] * 5, None, False),
        ([NOW] * 2, [NOW] * 3, None, False),
        ([NOW - 23 * HOUR] * 5, [], None, False),
        ([NOW - 24 * HOUR], [NOW] * 4, None, True),
        ([], [], NOW - timedelta(minutes=9), False),
        ([], [], NOW - timedelta(minutes=10), True),
    ],
)
def test_the_limit_counts_the_last_24_hours_from_every_source(earlier, own, last_sent, allowed):
    preferences = Preferences(recent_confirmations=own, confirmation_sent_at=last_sent)
    person = me(earlier_confirmations=earlier, preferences=preferences)
    assert is_within_limits(person, NOW) is allowed


def test_the_limit_outlasts_closures_by_the_person_and_by_an_operator(stack, ada, admin):
    for closer, path in [
        (ada, "/account"),
        (admin, "/admin/participants/ada"),
        (admin, f"/admin/participants/{ada.subject}"),
    ]:
        give_addresses(ada, 2)
        ok(closer.delete(path))
        ada.sign_in()
    ada.subscribe()
    ok(ada.delete("/account"))
    ada.sign_in(preferred_username="another name")
    give_addresses(ada, 1)
    assert len(stack.mail) == 5

    stack.skip(days=1)
    give_addresses(ada, 1)
    assert len(stack.mail) == 6
    assert "earlier_confirmations" not in stack.dump()


@pytest.mark.parametrize("closed_by", [None, "operator", "holder"])
def test_mail_asked_for_under_an_alias_counts_for_its_holder(stack, ada, admin, closed_by):
    ada.sign_in(preferred_username=None)
    give_addresses(ada, 1)
    give_addresses(admin, 3, "/admin/participants/ada/preferences")
    ada.sign_in()
    if closed_by:
        ok(
            ada.delete("/account")
            if closed_by == "holder"
            else admin.delete("/admin/participants/ada")
        )
        items = ok(ada.get("/account/export"))["items"]
        (kept,) = [each["data"] for each in items if each["type"] == "daily_limits"]
        assert len(kept["earlier_confirmations"]) == (4 if closed_by == "holder" else 3)
        ada.sign_in()

    give_addresses(ada, 2)

    assert len(stack.mail) == 5


def test_the_next_holder_of_a_name_has_a_limit_of_their_own(stack, ada):
    give_addresses(ada, 5)
    ok(ada.delete("/account"))
    give_addresses(stack.participant(alias="ada"), 1)
    assert len(stack.mail) == 6


def test_a_waiting_confirmation_is_dropped_once_the_stack_has_no_sender(stack, ada):
    ok(ada.put("/preferences/me", {"max_per_day": 3, "email": "ada@shop.example"}))
    assert stack.messages("ChoreQueue")
    stack.set(EMAIL_SENDER="", EMAIL_CONFIGURATION_SET="")

    stack.advance(hours=2)

    assert [line for line in stack.logs if "SES" in line["message"]] == []
    assert not any("DeliveriesAbandoned" in document for document in stack.metrics)
