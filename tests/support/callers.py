"""People and backends that call the API.

`get`, `post`, `put`, `patch` and `delete` take a path, an optional JSON body, and the options of
Werkzeug's test client (`headers=`, `query_string=`, `data=` for bytes or a form). They return its
response (`.status_code`, `.json`, `.text`, `.headers`) whatever the status. The named helpers
assert success and return the JSON.
"""

import json

from tests.support.tabs import Tab
from werkzeug.test import Client

_NO_BODY = object()


def ok(response, status=200):
    """The JSON of a response that must have this status."""
    assert response.status_code == status, response.text
    return response.json


def refusal(response):
    """For `assert refusal(response) == (404, "not_found")`."""
    return response.status_code, (response.json or {}).get("code")


class Caller:
    def __init__(self, stack, token=None):
        self.stack = stack
        self.token = token

    def request(self, method, path, body=_NO_BODY, *, headers=None, **options):
        if body is not _NO_BODY:
            # Raw UTF-8 as browsers send it; a lone surrogate becomes its JSON escape.
            text = json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
            options = {"data": text, "content_type": "application/json", **options}
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return Client(self.stack.app, use_cookies=False).open(
            path.removeprefix(self.stack.url),
            base_url=self.stack.url,
            method=method,
            headers=bearer | (headers or {}),
            **options,
        )

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=_NO_BODY, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, body=_NO_BODY, **options):
        return self.request("PUT", path, body, **options)

    def patch(self, path, body=_NO_BODY, **options):
        return self.request("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)


class Participant(Caller):
    def __init__(self, stack, subject, alias, claims):
        super().__init__(stack)
        self.subject = subject
        self.alias = alias
        self._claims = {"sub": subject, "preferred_username": alias, **claims}
        self.sign_in()

    def sign_in(self, **claims):
        """Takes a new token, issued now by the stack's clock."""
        self.token = self.stack.token(self._claims | claims)

    def subscribe(self, device=None, **fields):
        """Subscribes a device, by default a new one, and sets its `record` and `device_token`."""
        device = device or self.stack.device()
        answer = ok(
            self.post("/webpush/subscribe", {"subscription": device.subscription, **fields})
        )
        device.record, device.device_token = answer["record"], answer["device_token"]
        return device

    def unsubscribe(self, device, **fields):
        return ok(self.post("/webpush/unsubscribe", {"endpoint": device.endpoint, **fields}))

    def open_tab(self):
        return Tab(self.stack, ok(self.post("/notifications/live"))["url"])

    def records(self):
        return ok(self.get("/webpush/subscriptions"))

    def inbox(self, **query):
        return ok(self.get("/notifications", query_string=query))

    def prefer(self, **preferences):
        """Changes these preferences. The required `max_per_day` defaults to the stored one."""
        if "max_per_day" not in preferences:
            preferences["max_per_day"] = ok(self.get("/preferences/me"))["max_per_day"]
        return ok(self.put("/preferences/me", preferences))


class Guest(Participant):
    """Opts in, by default with a new device. The stack needs `set(ALLOW_GUESTS=True)`."""

    def __init__(self, stack, device=None, **fields):
        Caller.__init__(self, stack)
        self.device = device = device or stack.device()
        answer = ok(self.post("/guests", {"subscription": device.subscription, **fields}))
        self.id, self.token = answer["guest_id"], answer["access_token"]
        device.record, device.device_token = answer["record"], answer["device_token"]

    def sign_in(self):
        """Trades the device's subscription for a new token."""
        body = {"subscription": self.device.subscription}
        self.token = ok(self.stack.anonymous.post("/guests/recognise", body))["access_token"]

    @property
    def claim(self):
        """The body of POST /guests/claim."""
        return {"guest_token": self.token, "subscription": self.device.subscription}


class Sender(Caller):
    def send(self, to, *, key=None, **fields):
        """Sends to a participant, a guest or a user id, and leaves the message on the queue.

        The title and body have defaults unless `rule_id` is given. `key` is the Idempotency-Key.
        """
        text = {} if "rule_id" in fields else {"title": "Hello", "body": "A test"}
        is_guest = isinstance(to, Guest)
        name = {"guest_id": to.id} if is_guest else {"user_id": getattr(to, "subject", to)}
        body = {**name, **text, **fields}
        headers = {"Idempotency-Key": key} if key else {}
        return ok(self.post("/admin/notifications", body, headers=headers), 202)

    def deliver(self, to, **fields):
        """Sends, drains the queues, and returns the report."""
        notification = self.send(to, **fields)
        self.stack.drain()
        return self.report(notification)

    def report(self, notification):
        """The notification as its sender sees it, with `deliveries`."""
        return ok(self.get(f"/admin/notifications/{notification['id']}"))
