"""Files as another system would export them."""

import csv
import io
import json

from tests.support.callers import ok


def row(user, device, **more):
    subscription = device.subscription
    user_id = getattr(user, "subject", user)
    return {"user_id": user_id, "endpoint": device.endpoint, **subscription["keys"], **more}


def as_csv(rows, **dialect):
    text = io.StringIO()
    columns = dict.fromkeys(name for each in rows for name in each)
    writer = csv.DictWriter(text, columns, **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_lines(rows):
    return "".join(f"{json.dumps(each)}\n" for each in rows)


def saved(folder, content, name="old.jsonl"):
    content = as_lines(content) if isinstance(content, list) else content
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def counts(ran):
    names = ("imported", "already_there", "key_corrected", "skipped", "bad")
    return {name: ran.json[name] for name in names if ran.json[name]}


def reached(stack, *devices):
    """How many pushes each device gets from a broadcast to everyone."""
    before = [len(each.attempts) for each in devices]
    broadcast = {"everyone": True, "title": "To all", "body": "Hello"}
    ok(stack.admin().post("/admin/broadcasts", broadcast), 202)
    stack.drain()
    return [len(each.attempts) - count for each, count in zip(devices, before, strict=True)]
