"""What a closure marks, erases and leaves, as plain functions."""

import pytest
from tests.identity.people import (
    ERASED,
    ERASING,
    MINE,
    NOW,
    TAKEN_BY_ME,
    TAKEN_FROM_ME,
    THEIRS,
    me,
    name,
)

from pushkeep.account import markers
from pushkeep.participants.preferences import Preferences

ANOTHER_CLOSURE = ERASED.model_copy(update={"at": NOW})


@pytest.mark.parametrize(
    ("alias", "was_linked", "marked", "erased"),
    [
        (MINE, True, True, True),
        (TAKEN_BY_ME, True, True, False),
        (TAKEN_FROM_ME, True, False, True),
        ({"claimed_by": "me", "closure": ANOTHER_CLOSURE}, True, False, True),
        ({"is_subject": True}, True, False, False),
        ({}, False, True, True),
        (THEIRS, False, False, False),
        ({"is_subject": True}, False, False, False),
        ({"closure": ANOTHER_CLOSURE}, False, False, False),
    ],
)
def test_the_present_holder_closes_a_name_and_the_first_its_inbox(
    alias, was_linked, marked, erased
):
    alias = name(**alias)
    person = me(aliases=["name"] if was_linked else [])

    scope = markers.scope_of(person, [alias] if was_linked else [], token_alias=alias)

    assert scope.aliases == ([alias] if marked else [])
    assert scope.inboxes == (["me", "name"] if erased else ["me"])


@pytest.mark.parametrize(
    ("closure", "token_alias", "in_force"),
    [
        (None, None, None),
        (ERASED, None, ERASED),
        (ERASED, name(closure=ERASED), ERASED),
        (ERASED, name(**THEIRS), ERASED),
        (ERASING, name(), ERASING),
        (ERASED, name(), None),
    ],
)
def test_closing_again_does_more_only_for_an_alias_that_was_missed(closure, token_alias, in_force):
    assert markers.closure_in_force(me(closure=closure), token_alias) == in_force


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"claimed_by": "me", "closure": ERASING}, {"closure": ERASED}),
        ({"claimed_by": "other", "closure": ERASING}, {"claimed_by": "other", "closure": ERASED}),
        (
            {**TAKEN_FROM_ME, "preferences": Preferences(), "communities": ["north"]},
            {**THEIRS, "earlier_closure": ERASED},
        ),
        ({"claimed_by": "me", "closure": ANOTHER_CLOSURE}, {"closure": ANOTHER_CLOSURE}),
    ],
)
def test_erasure_releases_the_persons_claims_and_leaves_those_of_others(before, after):
    assert markers.after_erasure(name(**before), "me", ERASED) == name(**after)
