"""What pages, service workers and operators do, as one call each."""

from datetime import datetime, timedelta

from tests.support.callers import ok

from pushkeep.keys import vapid

ACTIVE = ("active", None)


def reconcile(person, device, permission="granted", **fields):
    body = {"permission": permission, "subscription": device and device.subscription, **fields}
    return ok(person.post("/webpush/reconcile", body))


def try_rotate(stack, token, device, **fields):
    body = {"device_token": token, "subscription": device and device.subscription, **fields}
    return stack.anonymous.post("/webpush/rotate", body)


def rotate(stack, old, new=None, **fields):
    """Rotates `old` to `new`, by default a fresh device, which gets the record and the token."""
    new = new or stack.device()
    answer = ok(try_rotate(stack, old.device_token, new, **fields))
    new.record = answer["records"][0]
    new.device_token = answer["device_token"]
    return new


def lose_route(sender, person, device):
    """Has the push service answer 410 for the device."""
    device.forget()
    sender.deliver(person, kind="security")


def log_out(person, device):
    ok(person.post("/webpush/logout", {"endpoint": device.endpoint}))


def record_of(person, device):
    (record,) = [each for each in person.records() if each["recordId"] == device.record["recordId"]]
    return record


def standing(record):
    return record["subscriptionState"], record["reason"]


def journal(person, **query):
    return ok(person.get("/webpush/journal", query_string=query))


def actions(person):
    """The journal's actions, oldest first."""
    return [entry["action"] for entry in reversed(journal(person, limit=200))]


def stored_routes(stack):
    """The ids of the browsers for which the table holds an endpoint and keys."""
    return {item["id"] for item in stack.items() if {"sealed_route", "keys_hash"} & item.keys()}


def days_left(stack, moment):
    return round((datetime.fromisoformat(moment) - stack.now) / timedelta(days=1))


def add_vapid_key(stack, version="v2"):
    """Makes a new key the current one."""
    key = vapid.generate()
    public = stack.secret("ApiKeys")
    private = stack.secret("DeliveryKeys")
    private["vapid_private_keys"][version] = vapid.private_text(key)
    public["vapid_public_keys"][version] = vapid.public_text(key)
    stack.put_secret("DeliveryKeys", private)
    stack.put_secret("ApiKeys", public | {"current_version": version})
    stack.set()


def retire_vapid_key(stack, version):
    public = stack.secret("ApiKeys")
    private = stack.secret("DeliveryKeys")
    del public["vapid_public_keys"][version], private["vapid_private_keys"][version]
    stack.put_secret("ApiKeys", public)
    stack.put_secret("DeliveryKeys", private)
    stack.set()
