"""An import never guesses consent."""

import json
import re
import shlex

import pytest
from tests.operate.files import as_csv, counts, reached, row

pytestmark = pytest.mark.slow

PAST = "2029-05-01 10:00:00"
FUTURE = "2031-05-01T10:00:00Z"
# A column's value in a live row, and in one that has ended.
MARKS = {
    "is_valid": ("t", "f"),
    "expired": ("0", "1"),
    "push_enabled": (True, False),
    "discarded_at": (None, PAST),
    "invalid_identifier": ("false", "true"),
    "hasOptedOutOfMarketingNotifications": (False, True),
    "Blocked by user": ("no", "yes"),
    "state": ("active", "unsubscribed"),
    "notification_types": (1, -22),
    "permission": ("granted", "denied"),
    "valid_until": (FUTURE, PAST),
    "expires": (1_950_000_000, 1_850_000_000),
    "consent_given_at": (PAST, None),
    "prefs": ({"web": {"push": True}}, {"web": {"push": False}}),
    "meta": ('{"optOut": false}', '{"optOut": true}'),
    "archivedAt": (None, {"$date": {"$numberLong": "1850000000000"}}),
}


def suggested(option, message):
    lines = re.findall(rf"^ +({option} .*?)  ", message, re.MULTILINE)
    return [word for line in lines for word in shlex.split(line)]


@pytest.mark.parametrize("column", MARKS)
def test_a_possible_opt_out_stops_the_import_and_the_suggested_map_settles_it(
    stack, load, ada, column
):
    devices = [stack.device(), stack.device()]
    rows = [row(ada, d, **{column: mark}) for d, mark in zip(devices, MARKS[column], strict=True)]

    stopped = load(rows, status=1)
    assert column in stopped.err
    assert stack.items() == []

    ignored = load(rows, *suggested("--ignore", stopped.err), "--dry-run")
    assert counts(ignored) == {"imported": 2}
    assert counts(load(rows, *suggested("--map", stopped.err))) == {"imported": 1, "skipped": 1}
    assert reached(stack, *devices) == [1, 0]


def test_every_column_in_doubt_is_named_even_for_one_value_in_the_last_row(stack, load, ada):
    rows = [row(ada, stack.device(), state="Texas", bounced="", note="hi")] * 1200
    rows.append(row(ada, stack.device(), state="Opted out"))
    ran = load(as_csv(rows), name="old.csv", status=1)
    assert "state, by its value on line 1202" in ran.err
    assert suggested("--ignore", ran.err) == ["--ignore", "bounced", "--ignore", "state"]
    assert stack.items() == []


@pytest.mark.parametrize("other", ["pending", ""])
def test_a_column_that_says_subscribed_only_in_some_rows_is_in_doubt(stack, load, ada, other):
    rows = [row(ada, stack.device(), stage=word) for word in (other, "subscribed")]
    assert "stage, by its value on line 2" in load(rows, status=1).err
    assert counts(load(rows[1:])) == {"imported": 1}


def test_marks_inside_a_subscription_or_a_list_are_found(stack, load, ada):
    subscription = stack.device().subscription | {"isValid": False}
    rows = [{"user": "ada", "subscription": subscription, "log": [{"was": "revoked"}]}]
    ran = load(rows, status=1)
    assert suggested("--ignore", ran.err)[1::2] == ["subscription.isValid", "log.0.was"]
    settled = load(rows, "--map", "active=subscription.is_valid", "--ignore", "log")
    assert counts(settled) == {"skipped": 1}


def test_a_mapped_consent_with_no_value_is_not_taken_for_a_yes(stack, load, ada):
    marks = [{"consent": True}, {"consent": None}, {}, {"consent": True, "deleted": True}]
    ran = load([row(ada, stack.device(), **m) for m in marks], "--map", "active=consent", status=1)
    assert counts(ran) == {"imported": 1, "bad": 2, "skipped": 1}


def test_of_two_expiry_dates_the_earlier_counts(stack, load):
    dates = [(None, FUTURE), (1_950_000_000_000, PAST), (1_850_000_000_000, FUTURE)]
    rows = [
        {"user": "ada", "subscription": stack.device().subscription | {"expirationTime": own}}
        | {"expires_at": other}
        for own, other in dates
    ]
    ran = load(rows, "--map", "expiration_time=expires_at")
    assert counts(ran) == {"imported": 1, "skipped": 2}


def test_a_known_column_can_be_ignored_or_given_another_meaning(stack, load, ada):
    rows = [row(ada, stack.device(), status=1)]
    assert counts(load(rows, "--map", "ended=status")) == {"skipped": 1}
    assert counts(load(rows, "--ignore", "Status")) == {"imported": 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--map active=is_vaild", "--map active=is_vaild: the file has no such column. Columns"),
        ("--ignore note.deep", "--ignore note.deep: the file has no such column"),
        ("--map consent=note", "no such field. The fields are user_id,"),
        ("--map note", "--map takes FIELD=COLUMN"),
        ("--map active=note --ignore note", "that column already has --ignore note"),
        ("--map active=note --map ended=note", "that column already has --map active=note"),
        ("--map user_id=note --map user_id=auth", "user_id is already mapped"),
    ],
)
def test_an_option_that_cannot_be_followed_is_an_error(stack, load, ada, options, cause):
    assert cause in load([row(ada, stack.device(), note="x")], *options.split(), status=1).err
    assert stack.items() == []


def test_long_names_are_listed_and_secret_ones_are_not(stack, load, ada):
    device = stack.device()
    secrets = [device.endpoint, *device.subscription["keys"].values()]
    extra = {"date_of_the_last_visit_to_the_site": 1, secrets[2]: 1}
    rows = [row(ada, device, **extra, by={each: {"muted": True} for each in secrets})]

    stopped = load(rows, status=1)
    assert suggested("--ignore", stopped.err) == ["--ignore", "by.*.muted"]
    ran = load(rows, "--ignore", "by.*.muted")
    assert ran.json["ignored_columns"] == ["by.*.muted", "date_of_the_last_visit_to_the_site"]
    keyed = load(json.dumps({device.endpoint: device.subscription}), status=1)
    headerless = f"ada,{','.join(secrets)},active,user\n" * 2 + f"bob,{','.join(secrets)},x,y\n"
    bare = load(headerless, name="old.csv", status=1)
    said = "".join(each.out + each.err for each in (stopped, ran, keyed, bare))
    assert not any(secret[-18:] in said for secret in secrets)


@pytest.mark.parametrize("order", [1, -1])
def test_an_opt_out_wins_over_a_live_duplicate_far_away(stack, load, ada, bob, order):
    left, unclear, as_token, kept = (stack.device() for _ in range(4))
    ended = [row(bob, left, active=False, auth=None), row(ada, unclear, active="maybe")]
    ended.append(row(ada, as_token, active=False, endpoint=as_token.endpoint.rpartition("/")[2]))
    live = [
        row(ada, left),
        row(ada, left, community_id="go"),
        row(ada, unclear),
        row(ada, as_token),
    ]
    ran = load([*ended, *[row(ada, kept)] * 600, *live][::order], status=1)
    assert counts(ran) == {"imported": 1, "already_there": 599, "skipped": 6, "bad": 1}
    assert reached(stack, left, unclear, as_token, kept) == [0, 0, 0, 1]


def test_an_opt_out_from_one_community_leaves_the_others(stack, load, ada):
    device = stack.device()
    rows = [row(ada, device, community_id=name) for name in ("chess", "go")]
    load([*rows, row(ada, device, community_id="chess", active=False)])
    assert [each["communityId"] for each in ada.records()] == ["go"]


@pytest.mark.parametrize(
    ("column", "yes", "empty"), [("subscribed", "yes", ""), ("status", "active", "none")]
)
def test_an_empty_cell_that_may_be_a_columns_only_no_is_not_taken_for_a_yes(
    stack, load, ada, column, yes, empty
):
    devices = [stack.device(), stack.device()]
    rows = [row(ada, d, **{column: mark}) for d, mark in zip(devices, (yes, empty), strict=True)]
    assert f"--map active={column}; otherwise --ignore {column}" in load(rows, status=1).err
    assert stack.items() == []
    assert counts(load(rows, "--ignore", column, "--dry-run")) == {"imported": 2}
    load(rows, "--map", f"active={column}", status=1)
    assert reached(stack, *devices) == [1, 0]


def test_a_mapped_status_does_not_take_its_empty_cells_for_a_yes_either(stack, load, ada):
    rows = [row(ada, stack.device(), stage=word) for word in ("", "subscribed")]
    assert "--map active=stage" in load(rows, "--map", "status=stage", status=1).err
    assert stack.items() == []
