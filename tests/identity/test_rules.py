"""The rules of subjects and aliases, as plain functions."""

import pytest
from tests.identity.people import (
    ERASED,
    ERASING,
    HOUR,
    MINE,
    NOW,
    TAKEN_BY_ME,
    TAKEN_FROM_ME,
    THEIRS,
    identity,
    me,
    name,
)

from pushkeep.errors import Code, Refusal
from pushkeep.participants.identity import MAX_ALIASES, owns_alias_inbox
from pushkeep.participants.models import DailyCap
from pushkeep.participants.preferences import Preferences

ITALIAN = Preferences(lang="it")
SPANISH = Preferences(lang="es")
BEFORE_THE_CLOSURE = NOW - 2 * HOUR


@pytest.mark.parametrize(
    ("alias", "in_token", "owned"),
    [
        ({}, True, True),
        ({}, False, False),
        (MINE, True, True),
        (MINE, False, True),
        (TAKEN_FROM_ME, False, True),
        (TAKEN_BY_ME, True, False),
        (THEIRS, True, False),
        ({"is_subject": True}, True, False),
        ({"closure": ERASED}, True, False),
        ({"closure": ERASED, "claimed_by": "me"}, False, True),
    ],
)
def test_an_aliass_inbox_is_its_first_holders_whether_listed_or_opened(alias, in_token, owned):
    alias = name(**alias)
    caller = identity(me(aliases=["name"]), alias if in_token else None)

    listed = caller.inboxes([alias] if caller.other_alias_refs else [])

    assert listed == (["me", "name"] if owned else ["me"])
    assert set(listed) <= set(caller.possible_inboxes())
    assert owns_alias_inbox(alias, "me", "name" if in_token else None) is owned


def test_a_closed_account_has_no_inbox():
    assert identity(me(closure=ERASING), name()).inboxes([]) == []


@pytest.mark.parametrize(
    ("own", "alias", "expected"),
    [
        (None, {}, SPANISH),
        (ITALIAN, {}, ITALIAN),
        (None, THEIRS, None),
        (None, {"is_subject": True}, None),
    ],
)
def test_an_unclaimed_aliass_preferences_apply_unless_the_subject_has_some(own, alias, expected):
    caller = identity(me(preferences=own), name(preferences=SPANISH, **alias))
    assert caller.preferences == expected

    caller.register()
    assert caller.subject.preferences == expected


@pytest.mark.parametrize(
    ("alias", "issued_at", "after"),
    [
        ({"user_id": "my name"}, NOW, MINE),
        (THEIRS, NOW, TAKEN_BY_ME),
        (TAKEN_FROM_ME, NOW, MINE),
        ({"closure": ERASED}, NOW, {**MINE, "earlier_closure": ERASED}),
        ({"closure": ERASED, "claimed_by": "other"}, NOW, TAKEN_BY_ME),
        (MINE, NOW, None),
        ({"is_subject": True}, NOW, None),
        ({"closure": ERASING}, NOW, None),
        ({"closure": ERASED}, BEFORE_THE_CLOSURE, None),
    ],
)
def test_registering_links_the_alias_and_keeps_its_first_holder(alias, issued_at, after):
    caller = identity(me(), name(**alias), issued_at)

    assert caller.register() == ([name(**after)] if after else [])
    assert caller.subject.aliases == (["name"] if after else [])


@pytest.mark.parametrize(("ref", "is_linked"), [("new", False), ("0", True)])
def test_with_20_aliases_only_one_of_those_can_be_linked_again(ref, is_linked):
    aliases = [str(number) for number in range(MAX_ALIASES)]
    caller = identity(me(aliases=list(aliases)), name(ref, **THEIRS))

    assert bool(caller.register()) is is_linked
    assert (caller.subject.aliases, caller.subject.user_id) == (aliases, "my id")


@pytest.mark.parametrize("before", [{}, THEIRS, {"closure": ERASED}])
def test_registering_makes_an_open_subject_that_is_nobodys_alias(before):
    caller = identity(me(**before))
    caller.register()
    earlier = before.get("closure")
    assert caller.subject == me(is_subject=True, user_id="my id", earlier_closure=earlier)


@pytest.mark.parametrize(
    ("closure", "issued_at", "code"),
    [
        (ERASING, NOW, Code.CLOSURE_IN_PROGRESS),
        (ERASED, BEFORE_THE_CLOSURE, Code.ACCOUNT_CLOSED),
        (ERASED, ERASED.at, Code.ACCOUNT_CLOSED),
    ],
)
def test_reopening_needs_a_finished_erasure_and_a_later_token(closure, issued_at, code):
    with pytest.raises(Refusal) as refused:
        identity(me(closure=closure), issued_at=issued_at).register()
    assert refused.value.code is code


@pytest.mark.parametrize(
    ("alias", "until", "is_taken"),
    [({}, NOW + HOUR, True), ({}, NOW, False), (THEIRS, NOW + HOUR, False)],
)
def test_the_first_holder_takes_over_the_aliass_count_for_the_day(alias, until, is_taken):
    cap = DailyCap(opened_at=NOW - HOUR, until=until, slots=["a"])
    caller = identity(me(), name(cap=cap, **alias))
    caller.register()
    assert caller.subject.inherited_caps == ([cap] if is_taken else None)
