"""Other systems' exports, as their tools write them."""

import gzip
import json

import pytest
from tests.operate.files import as_csv, as_lines, counts, reached, row
from tests.support.callers import ok

pytestmark = pytest.mark.slow

OID = "64b7f0c2a1d3e4f5a6b7c8d9"
APP_TOKEN = "c0ffee" * 10


def keys(device):
    return device.subscription["keys"]


def onesignal(device, **changes):
    return {
        "id": "0b5c9f0e-6f0a-4c57-9d57-3f1d1c2b7a10",
        "identifier": device.endpoint,
        "session_count": 3,
        "language": "it",
        "timezone": 3600,
        "game_version": "",
        "device_os": "120",
        "device_type": 5,
        "device_model": "Win32",
        "ad_id": "",
        "tags": '{"plan": "pro"}',
        "last_active": "2029-12-30 08:00:00",
        "playtime": 0,
        "amount_spent": "0.0",
        "created_at": "2028-01-01 08:00:00",
        "invalid_identifier": "f",
        "badge_count": 0,
        "rooted": "f",
        "notification_types": 1,
        "external_user_id": "42",
        "timezone_id": "Europe/Rome",
        "web_auth": keys(device)["auth"],
        "web_p256": keys(device)["p256dh"],
    } | changes


def django(device, **changes):
    own = {"name": None, "active": True, "date_created": "2029-01-01T08:00:00Z"}
    route = {"application_id": None, "registration_id": device.endpoint, **keys(device)}
    return own | route | {"browser": "CHROME"} | changes


def laravel(device, **owner):
    route = {"public_key": keys(device)["p256dh"], "auth_token": keys(device)["auth"]}
    more = {"content_encoding": "aesgcm", "created_at": "2029-01-01 08:00:00"}
    return {"id": 7, **owner, "endpoint": device.endpoint, **route, **more}


def test_onesignal(stack, load):
    devices = [stack.device() for _ in range(7)]
    changes = [{}, {"device_type": 8, "notification_types": ""}, {"device_type": 17}]
    changes += [{"invalid_identifier": "t"}, *({"notification_types": n} for n in (-2, -22, 0))]
    rows = [onesignal(device, **each) for device, each in zip(devices, changes, strict=True)]
    for kind, identifier in [(0, APP_TOKEN), (7, APP_TOKEN), (11, "a@b.example"), (14, "+3906")]:
        other = {"identifier": identifier, "web_auth": "", "web_p256": ""}
        rows.append(onesignal(devices[0], device_type=kind, **other))

    ran = load(gzip.compress(as_csv(rows).encode()), name="users.csv.gz")

    assert counts(ran) == {"imported": 3, "skipped": 8}
    assert ran.json["skipped_by_cause"]["not Web Push"] == 4
    assert reached(stack, *devices) == [1, 1, 1, 0, 0, 0, 0]
    assert len(stack.participant("42").records()) == 3


def test_onesignal_without_its_extra_fields_says_what_to_ask_for(stack, load):
    plain = {k: v for k, v in onesignal(stack.device()).items() if not k.startswith("web_")}
    ran = load(as_csv([plain]), name="users.csv", status=1)
    assert "no column holds p256dh, auth; ask OneSignal for the extra_fields" in ran.err


def test_a_tag_that_may_be_an_opt_out_stops_a_known_layout_too(stack, load):
    rows = [onesignal(stack.device(), tags='{"push_opt_out": "1"}')]
    assert "--map ended=tags.push_opt_out" in load(as_csv(rows), name="a.csv", status=1).err


def test_the_django_table(stack, load):
    live, off, old = (stack.device() for _ in range(3))
    rows = [django(live, active="t"), django(off, active="f")]
    rows.append(django(old, registration_id=old.endpoint.rpartition("/")[2]))
    ran = load(as_csv([{"id": 1, **each, "user_id": 42} for each in rows]), name="a.csv", status=1)
    assert counts(ran) == {"imported": 1, "skipped": 1, "bad": 1}
    assert "line 4: endpoint: a bare token" in ran.err
    assert reached(stack, live, off) == [1, 0]


def test_djangos_dumpdata(stack, load):
    live, off = stack.device(), stack.device()
    objects = [
        ("auth.user", {"username": "ada", "is_active": True, "blocked": False}),
        ("push_notifications.gcmdevice", {"user": 42, "registration_id": APP_TOKEN}),
        ("push_notifications.webpushdevice", django(live, user=42)),
        ("push_notifications.webpushdevice", django(off, user=42, active=False)),
    ]
    dump = [{"model": model, "pk": 1, "fields": fields} for model, fields in objects]
    assert counts(load(json.dumps(dump, indent=2), name="a.json")) == {"imported": 1, "skipped": 3}
    assert reached(stack, live, off) == [1, 0]
    assert len(stack.participant("42").records()) == 1


@pytest.mark.parametrize(
    "owner", [{"user_id": 42}, {"subscribable_type": "App\\Models\\User", "subscribable_id": 42}]
)
def test_laravel(stack, load, sender, owner):
    device = stack.device()
    load(as_csv([laravel(device, **owner)]), name="a.csv")
    sender.deliver("42")
    assert len(device.pushes) == 1


def test_laravels_ids_of_two_types_are_not_taken_for_one_person(stack, load):
    rows = [laravel(stack.device(), subscribable_type=t, subscribable_id=1) for t in ("A", "B")]
    assert "differs between lines 1 and 2" in load(rows, status=1).err
    assert stack.items() == []
    assert counts(load(rows, "--ignore", "subscribable_type")) == {"imported": 2}


def document(device, created, user=None):
    user = user or {"$oid": OID}
    dates = {"createdAt": {"$date": created}, "__v": {"$numberInt": "0"}}
    return {"_id": {"$oid": "f" * 24}, "userId": user, "subscription": device.subscription, **dates}


def mongo_csv(device):
    route = {f"keys.{name}": value for name, value in keys(device).items()}
    ids = {"_id": f"ObjectId({'f' * 24})", "userId": f"ObjectId({OID})"}
    return as_csv([{**ids, "endpoint": device.endpoint, **route}])


MONGO = {
    "a.csv": mongo_csv,
    "relaxed.json": lambda device: as_lines([document(device, "2029-01-01T08:00:00Z")]),
    "canonical.json": lambda device: as_lines([document(device, {"$numberLong": "1861948800000"})]),
    "array.json": lambda device: json.dumps([document(device, "2029-01-01T08:00:00Z")]),
    "pretty.json": lambda device: (
        (json.dumps(document(device, "2029-01-01T08:00:00Z"), indent="\t") + "\n") * 2
    ),
}


@pytest.mark.parametrize("name", MONGO)
def test_mongoexport(stack, load, sender, name):
    device = stack.device()
    load(MONGO[name](device), name=name)
    sender.deliver(OID)
    assert len(device.pushes) == 1


def test_mongoexports_numbers_and_dates_lose_their_wrappers(stack, load):
    user = {"$numberLong": "9007199254740993"}
    more = [{}, {"deletedAt": {"$date": "2029-01-01T08:00:00Z"}}, {"active": {"$numberInt": "0"}}]
    more.append({"expirationTime": {"$numberDouble": "1.8E+12"}})
    rows = [document(stack.device(), "2029-01-01T08:00:00Z", user) | each for each in more]
    assert counts(load(rows)) == {"imported": 1, "skipped": 3}
    assert len(stack.participant("9007199254740993").records()) == 1


def test_any_layout_can_be_mapped_also_inside_a_cell(stack, load, ada, sender):
    device = stack.device()
    push = {"url": device.endpoint, "secrets": list(keys(device).values())}
    rows = [{"Kunde": ada.subject, "user": "Ada L.", "data": json.dumps({"push": push})}]
    maps = ["user_id=kunde", "endpoint=data.push.url"]
    maps += [f"{name}=data.push.secrets.{n}" for n, name in enumerate(keys(device))]
    text = as_csv(rows, delimiter=";")
    assert "give --map FIELD=COLUMN" in load(text, name="a.csv", status=1).err

    ran = load(text, *(f"--map={each}" for each in maps), name="a.csv")

    assert ran.json["ignored_columns"] == ["user"]
    sender.deliver(ada)
    assert len(device.pushes) == 1


def test_a_mapped_id_is_not_mistaken_for_mongos(stack, load, ada):
    rows = [row(None, stack.device(), id=ada.subject, _id={"$oid": OID})]
    load(rows, "--map", "user_id=id")
    assert len(ada.records()) == 1


def test_a_user_that_is_an_object_needs_a_path(stack, load, ada):
    rows = [row({"id": ada.subject}, stack.device())]
    assert "--map user_id=COLUMN.id" in load(rows, status=1).err
    load(rows, "--map", "user_id=user_id.id")
    assert len(ada.records()) == 1


def test_a_layouts_names_do_not_disturb_a_file_that_has_the_usual_ones(stack, load, ada):
    others = {"public_key": "a", "auth_token": "b", "identifier": "c", "external_user_id": "d"}
    others |= {"device_type": "phone", "model": "Pixel", "guest_id": "s1", "language": "n/a"}
    assert counts(load([row(ada, stack.device(), **others)])) == {"imported": 1}
    assert len(ada.records()) == 1


def test_an_italian_subscriber_gets_the_italian_text(stack, load, sender):
    device = stack.device()
    load([onesignal(device, language="it_IT")])
    sender.deliver("42", rule_id="order_shipped", facts={"number": 7})
    assert device.pushes[0].json["title"] == "Ordine 7 spedito"
    assert ok(stack.participant("42").get("/preferences/me"))["timezone"] == "Europe/Rome"


def test_hints_fill_only_what_the_stack_lacks(stack, load, ada):
    ada.subscribe(hints={"lang": "es"})
    load([row(ada, stack.device(), locale="it", timezone="Europe/Rome")])
    load([row(ada, stack.device(), locale="ca", timezone="Asia/Tokyo")])
    shown = ok(ada.get("/preferences/me"))
    assert (shown["lang"], shown["timezone"]) == ("es", "Europe/Rome")


def test_onesignal_without_device_type_tells_other_channels_by_their_keys(stack, load):
    live, off = stack.device(), stack.device()
    no_keys = {"web_auth": "", "web_p256": ""}
    rows = [onesignal(live), onesignal(off), onesignal(off, invalid_identifier="t", **no_keys)]
    rows += [onesignal(live, identifier=each, **no_keys) for each in (APP_TOKEN, "a@b.example")]
    rows.append(onesignal(live, identifier="https://android.googleapis.com/gcm/send/a", **no_keys))
    rows = [{k: v for k, v in each.items() if k != "device_type"} for each in rows]
    ran = load(as_csv(rows), name="a.csv")
    assert counts(ran) == {"imported": 1, "skipped": 5}
    assert "line 7: skipped: a /gcm/send/ endpoint" in ran.err
    assert reached(stack, live, off) == [1, 0]


def test_another_model_in_a_dump_is_skipped_whatever_its_fields_are_called(stack, load):
    dump = [
        {"model": "shop.invoice", "fields": {"subscription": 4, "status": 3}},
        {"model": "push_notifications.webpushdevice", "fields": django(stack.device(), user=42)},
    ]
    assert counts(load(dump)) == {"imported": 1, "skipped": 1}


def test_a_quote_in_mysqls_output_is_text_and_joins_no_rows(stack, load):
    devices = [stack.device() for _ in range(4)]
    names = ['"Work', 'iMac 27"', '"Old" laptop', "NULL"]
    rows = [
        {"user_id": number, **django(device, name=name, active=number % 2)}
        for number, (device, name) in enumerate(zip(devices, names, strict=True))
    ]
    text = "".join("\t".join(map(str, each)) + "\n" for each in [rows[0], *map(dict.values, rows)])
    ran = load(text, name="a.tsv")
    assert [each["line"] for each in ran.json["problems"]] == [2, 4]
    assert reached(stack, *devices) == [0, 1, 0, 1]
    assert stack.participant("0").records() == []


def test_a_spreadsheets_quotes_between_tabs_are_still_quotes(stack, load):
    notes = ["two\nlines", "a\ttab", '"Old" laptop']
    rows = [{"a": note, **row("ada", stack.device()), "z": note} for note in notes]
    assert counts(load(as_csv(rows, delimiter="\t"), name="a.tsv")) == {"imported": 3}
