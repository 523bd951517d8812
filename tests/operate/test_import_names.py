"""The rules that judge a column, as plain functions."""

import base64
import random
import shlex
import uuid

import pytest

from pushkeep_cli.operate.importing import hints, opt_outs, suggestions
from pushkeep_cli.operate.importing.columns import known_as
from pushkeep_cli.operate.importing.names import printable

OPT_OUT_NAMES = """
    is_valid expired push_enabled discarded_at invalid_identifier optOut OPTOUT opt-out isvalid
    hasOptedOutOfMarketing opted_in optin consent gdprConsentWithdrawnAt bounced hard_bounce_count
    isBlocked blacklisted banned archived archivedAt gone is_dead stale valid_until expires_at
    expiryDate ends_at muted snoozed_until permission allow_push do_not_contact dnc unsub suppressed
    user.is_active deactivated_on removedAt _deleted_by_user cancelled push_status wants_push
    prefs.push.disabled consent.marketing no_push logged_out_at is_web_subscribed abgemeldet
    deleted_by_id revoked_token status_id isbanned ISSTALE bannedat closedat stoppedat nopush
    excluded ignored dismissed disconnected lapsed obsolete is_dormant is_locked failed_at
    can_contact contactable never_notify
"""
HARMLESS_NAMES = """
    id _id __v pk name created_at updatedAt date_created last_active lastActiveAt session_count
    game_version device_os device_type device_model ad_id tags playtime amount_spent badge_count
    lat long country rooted ip browser application_id device_id content_encoding user_agent email
    subscribable_type subscriber_id subscription_id subscribed_at unsubscribe_token push_service
    state banner bank_name interactive community_name notifications_sent weekend gender sdk
    elapsed_ms collapsed exclusive unlocked_level code_postale
"""


def test_names_that_suggest_an_opt_out():
    assert [name for name in OPT_OUT_NAMES.split() if not opt_outs.name_suggests(name)] == []


def test_names_that_do_not():
    assert list(filter(opt_outs.name_suggests, HARMLESS_NAMES.split())) == []


@pytest.mark.parametrize(
    ("column", "value", "suggests"),
    [
        ("state", "unsubscribed", True),
        ("state", "Opted-Out", True),
        ("state", 2, True),
        ("note", "user unsubscribed by mail", True),
        ("reason", "NotRegistered", True),
        ("last_error", "410 Gone", True),
        ("last_response", 410, True),
        ("last_error", "Unexpected response code 410.", True),
        ("promo_code", "SALE-410", False),
        ("push", False, True),
        ("prefs.notifications", "off", True),
        ("state", "Texas", False),
        ("state", None, False),
        ("id", 410, False),
        ("rooted", "f", False),
        ("notifications_sent", 0, False),
        ("city", "Dead Sea", False),
        ("page", "https://shop.example/unsubscribe", False),
    ],
)
def test_values_that_suggest_an_opt_out(column, value, suggests):
    assert opt_outs.value_suggests(column, value) is suggests


@pytest.mark.parametrize(
    "name",
    [
        "marketing_notifications_consent_withdrawn_at",
        "hasOptedOutOfMarketingNotifications",
        "Date of last visit (UTC)",
        "PUSH_OPT_OUT_USER_FLAG",
        "préférences_de_notification",
    ],
)
def test_a_long_name_is_printed(name):
    assert printable(name) == name


def test_no_secret_is_printed_as_a_name():
    dice = random.Random(1)
    secrets = ["https://push.example/send/to/this/browser", "ada@shop.example"]
    for _ in range(1000):
        for size in (16, 65):
            for encode in (base64.urlsafe_b64encode, base64.b64encode):
                text = encode(dice.randbytes(size)).decode()
                secrets += [text, text.rstrip("=")]
        secrets += [dice.randbytes(32).hex(), str(uuid.UUID(bytes=dice.randbytes(16)))]
    assert set(map(printable, secrets)) == {"*"}


@pytest.mark.parametrize(
    ("given", "tag"),
    [
        ("it", "it"),
        ("IT", "it"),
        ("it_IT", "it-IT"),
        ("it_it.UTF-8", "it-IT"),
        ("ca_ES@valencia", "ca-ES"),
        ("pt-BR,pt;q=0.9", "pt-BR"),
        ("zh_Hans", "zh-Hans"),
        ("Italian", None),
        ("C", None),
        (3, None),
    ],
)
def test_a_language_is_understood_as_systems_spell_it(given, tag):
    assert hints.from_columns([given], []).lang == tag


def test_an_offset_is_no_time_zone():
    assert hints.from_columns([], [3600, "-25200", "+01:00"]).timezone is None
    assert hints.from_columns([], ["3600", "Europe/Rome"]).timezone == "Europe/Rome"


def test_a_layouts_name_for_the_user_means_nothing_in_a_list_of_closed_accounts():
    names = ("User ID", "user", "external_user_id", "subscribable_id", "guest_id")
    assert list(map(known_as, names)) == ["user_id", "user_id", None, None, None]


@pytest.mark.parametrize(
    ("columns", "values", "fields"),
    [
        ("is_valid push_enabled prefs.web.push", [True, False], ["active"]),
        ("expired hasOptedOutOfMarketing", [True, False], ["ended"]),
        (
            "not_deleted account_non_expired unmuted disallow_push unverified noconsent "
            "never_notify hide_notifications exclude_from_marketing consent_missing *",
            [True, False],
            ["ended", "active"],
        ),
        ("discarded_at", [], ["ended_at"]),
        ("valid_until expires_at", ["2031-05-01"], ["expiration_time"]),
        (
            "muted_until ban_expires_at consent_lost_at unblocked_at",
            ["2031-05-01"],
            ["ended_at", "consented_at"],
        ),
        ("notification_types", [1, 7, -2], ["active_if_positive"]),
        ("last_error bounce_count expires_in", [0, 410], []),
        ("opt_out_code", [1, -1], []),
    ],
)
def test_a_direction_is_suggested_only_where_the_name_shows_it(columns, values, fields):
    shapes = set(map(suggestions.shape_of, values))
    for column in columns.split():
        assert suggestions.likely_fields(column, shapes) == fields, column


@pytest.mark.parametrize("column", ["$(id) blocked", "it's off; ls", "*"])
def test_a_suggested_option_is_two_words_to_a_shell(column):
    lines = suggestions.options_for(column, ["ended"])
    options = [shlex.split(line.partition("  if ")[0]) for line in lines]
    assert options == [["--map", f"ended={column}"], ["--ignore", column]]
