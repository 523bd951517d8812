import csv
import gzip
import json
import tracemalloc

import pytest
from tests.operate.files import as_csv, as_lines, counts, row, saved

from pushkeep_cli.operate.importing.formats import entries
from pushkeep_cli.operate.importing.mapping import Mapping


def nested(rows, encode=lambda value: value):
    return [
        {
            "userId": each["user_id"],
            "community": each["community_id"],
            "subscription_info": encode(
                {
                    "endpoint": each["endpoint"],
                    "expirationTime": None,
                    "keys": {"p256dh": each["p256dh"], "auth": each["auth"]},
                }
            ),
        }
        for each in rows
    ]


def changed(rows, change):
    return [dict(change(name, value) for name, value in each.items()) for each in rows]


def standard_base64(name, value):
    is_key = name in ("p256dh", "auth")
    return name, value.replace("-", "+").replace("_", "/") + "=" if is_key else value


SHAPES = {
    "array.json": json.dumps,
    "indented.json": lambda rows: json.dumps(nested(rows), indent=2),
    "array.jsonl": json.dumps,
    "pretty.json": lambda rows: "\n".join(json.dumps(each, indent="\t") for each in nested(rows)),
    "packed.csv.gz": lambda rows: gzip.compress(as_csv(rows).encode()),
    "packed.json": lambda rows: gzip.compress(json.dumps(rows).encode()),
    "lines.json": lambda rows: "\n" + as_lines(nested(rows)).replace("\n", "\r\n \r\n"),
    "pywebpush.csv": lambda rows: as_csv(nested(rows, json.dumps)),
    "excel.CSV": lambda rows: "\ufeffsep=;\r\n" + as_csv(rows, delimiter=";") + ";;;;\r\n",
    "mac.txt": lambda rows: as_csv(rows, delimiter="\t", lineterminator="\r"),
    "titled.csv": lambda rows: (
        "[Draft] Subscribers, 2030\n\n" + as_csv(rows, quoting=csv.QUOTE_ALL)
    ),
    "typed.csv": lambda rows: as_csv(
        changed(rows, lambda name, value: (name.replace("_", " ").title(), f" {value or ''} "))
    ),
    "mysql.tsv": lambda rows: as_csv(changed(rows, lambda n, v: (n, v or "\\N")), delimiter="\t"),
    "base64.csv": lambda rows: as_csv(changed(rows, standard_base64)),
    "joined.csv": lambda rows: as_csv(rows[:1]) + as_csv(rows[1:]),
    "decomposed.csv": lambda rows: as_csv(rows).replace("é", "e\u0301"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_records(stack, pushkeep, tmp_path, ada, name):
    rows = [row(ada, stack.device(), community_id=each) for each in (None, "café; bar, 2")]
    ran = pushkeep("import", saved(tmp_path, SHAPES[name](rows), name), "--json")
    assert counts(ran) == {"imported": 2}
    assert counts(pushkeep("import", saved(tmp_path, rows), "--json")) == {"already_there": 2}


def test_bad_rows_are_reported_by_line_without_their_secrets(stack, pushkeep, tmp_path, ada):
    good = row(ada, stack.device(), purpose="", active="", note="two\nlines")
    faults = [
        ({"auth": good["auth"][:-4]}, "auth: must be base64 of 16 bytes"),
        ({"p256dh": "B" + "A" * 86}, "p256dh: must be base64 of an uncompressed P-256 point"),
        ({"endpoint": good["endpoint"].replace("http", "ftp")}, "endpoint: not https on a known"),
        ({"endpoint": ""}, "endpoint: missing"),
        ({"user_id": "NULL"}, "user_id: missing; to take such rows as guests, give --guests"),
        ({"user_id": "a\x00b"}, "user_id: has a control character"),
        ({"user_id": "1.23457E+15"}, "user_id: a number that a spreadsheet rewrote"),
        ({"purpose": good["auth"]}, "purpose: the catalogue has no such purpose"),
        ({"active": "perhaps", "endpoint": stack.device().endpoint}, "active: must be true or"),
        ({"endpoint": f"dQw4w9:APA91b{good['auth']}"}, "endpoint: a bare token, not a URL"),
    ]
    text = as_csv([good, *(good | fault | {"note": ""} for fault, _ in faults)])
    cells = ",".join(list(good.values())[:4])
    text += f"{cells}\n{cells},,,,surplus\n"
    messages = [*(message for _, message in faults), "fewer cells", "more cells"]

    ran = pushkeep("import", saved(tmp_path, text, "old.csv"), "--json", status=1)

    assert counts(ran) == {"imported": 1, "bad": len(messages)}
    assert ran.json["ignored_columns"] == ["note"]
    for number, (line, message) in enumerate(zip(ran.err.splitlines(), messages, strict=True), 4):
        assert line.startswith(f"line {number}: {message}")
    for secret in ("endpoint", "p256dh", "auth"):
        assert good[secret][-18:-4] not in ran.out + ran.err


def test_a_bad_json_entry_costs_only_itself(stack, pushkeep, tmp_path, ada):
    good = row(ada, stack.device())
    odd = [{"user_id": "\ud800"}, {"user_id": [1]}, {"keys": "{"}, {"user": "other"}]
    lines = as_lines([good | each for each in odd]) + "{cut\n[7]\n" + as_lines([good])
    ran = pushkeep("import", saved(tmp_path, lines), "--json", status=1)
    assert [each["line"] for each in ran.json["problems"]] == [1, 2, 3, 4, 5, 6]
    assert counts(ran) == {"imported": 1, "bad": 6}

    array = f"[\n{json.dumps(good)},\n7\n]"
    ran = pushkeep("import", saved(tmp_path, array), status=1)
    assert ran.err == "line 3, item 2: not a JSON object\n"


@pytest.mark.slow
def test_an_endpoint_from_before_vapid_is_named_and_not_stored(stack, pushkeep, tmp_path, ada):
    old = row(ada, stack.device(), endpoint="https://android.googleapis.com/gcm/send/APA91bE")
    ran = pushkeep("import", saved(tmp_path, [old, old | {"p256dh": None, "auth": None}]))
    assert ran.err.count("a /gcm/send/ endpoint is from before VAPID") == 2
    assert stack.items() == []


def deep(depth):
    return "[" * depth + "]" * depth


def with_note(rows, note):
    return json.dumps(rows[0])[:-1] + f', "note": {note}}}'


TOO_DEEP = "JSON nested more than 32 deep"
PAST_A_LIMIT = {
    "deep.json": (lambda rows: deep(40_000), f"line 1: {TOO_DEEP}"),
    "deep-item.json": (lambda rows: f"[{with_note(rows, deep(32))}]", TOO_DEEP),
    "deep-pretty.json": (lambda rows: "{\n" + with_note(rows, deep(40_000))[1:], TOO_DEEP),
    "deep.jsonl": (lambda rows: as_lines(rows) + with_note(rows, deep(40_000)), f"2: {TOO_DEEP}"),
    "deep-enough.jsonl": (lambda rows: with_note(rows, deep(32)), TOO_DEEP),
    "deep-cell.csv": (
        lambda rows: as_csv([rows[0] | {"note": deep(40_000)}]),
        f"line 2: note holds {TOO_DEEP}. To leave it unread, give --ignore note.",
    ),
    "deep-keys.jsonl": (lambda rows: as_lines([rows[0] | {"keys": deep(33)}]), TOO_DEEP),
    "wide.json": (lambda rows: json.dumps([*rows, [0] * 400_000]), "item 2 has over 1,000,000"),
    "long.json": (lambda rows: json.dumps([{"a": "x" * 1_100_000}]), "item 1 has over 1,000,000"),
    "bomb.csv.gz": (
        lambda rows: gzip.compress(as_csv(rows).encode()) + gzip.compress(b"\n" * 10**6) * 2000,
        "unpacks to over 200 times its size",
    ),
    "cut.csv.gz": (lambda rows: gzip.compress(as_csv(rows).encode())[:-9], "cut off or damaged"),
    "damaged.csv.gz": (lambda rows: b"\x1f\x8b" + as_csv(rows).encode(), "cut off or damaged"),
}
BROKEN = {
    "empty.csv": (lambda rows: "", "the file is empty"),
    "header.csv": (lambda rows: as_csv(rows).splitlines()[0], "no rows"),
    "bare.csv": (lambda rows: as_csv(rows).splitlines()[1], "no header row"),
    "column.csv": (
        lambda rows: as_csv(rows).replace("auth", "x", 1),
        "no column holds auth; give --map auth=COLUMN",
    ),
    "quote.csv": (lambda rows: as_csv(rows) + '"open,\nmore', "line 3: a quote is not closed"),
    "utf16.csv": (lambda rows: as_csv(rows).encode("utf-16"), "not UTF-8"),
    "latin.csv": (lambda rows: as_csv(rows).encode() + b"\n" * 200_000 + b"\xe9", "not UTF-8"),
    "long.csv": (lambda rows: as_csv(rows) + "x" * 200_000, "over 100,000 characters"),
    "cut.json": (lambda rows: json.dumps(rows * 2)[:-30], "line 1: not JSON after item 1"),
    "python.json": (lambda rows: str(rows[0]), "line 1: not JSON."),
    "fenced.json": (lambda rows: f"```\n{json.dumps(rows)}\n```", "before the first [ or {"),
    "wrapped.json": (lambda rows: json.dumps({"all": rows}, indent=1), "no column holds"),
}


@pytest.mark.parametrize(
    "name", [*BROKEN, *(pytest.param(each, marks=pytest.mark.slow) for each in PAST_A_LIMIT)]
)
def test_a_broken_file_is_refused_whole(stack, pushkeep, tmp_path, ada, name):
    content, cause = (BROKEN | PAST_A_LIMIT)[name]
    rows = [row(ada, stack.device())]
    ran = pushkeep("import", saved(tmp_path, content(rows), name), status=1)
    assert cause in ran.err
    assert rows[0]["auth"] not in ran.err
    assert stack.items() == []


def test_a_missing_file_is_named(pushkeep, tmp_path):
    assert "nothing.csv: No such file" in pushkeep("import", tmp_path / "nothing.csv", status=1).err


@pytest.mark.slow
@pytest.mark.parametrize("write", [as_lines, json.dumps])
def test_nesting_up_to_the_stated_depth_is_read(stack, pushkeep, tmp_path, ada, write):
    rows = [row(ada, stack.device(), note=json.loads(deep(31)))]
    assert counts(pushkeep("import", saved(tmp_path, write(rows)), "--json")) == {"imported": 1}


@pytest.mark.parametrize("write", [as_csv, as_lines, json.dumps])
def test_a_file_is_never_held_whole(stack, tmp_path, ada, write):
    path = saved(tmp_path, write([row(ada, stack.device(), note="x" * 2000)] * 3000), "old")
    tracemalloc.start()
    try:
        assert sum(1 for _ in entries(path, Mapping([], []).is_header)) == 3000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 5
    finally:
        tracemalloc.stop()
