"""The backend that sends to guests."""

import requests
from tests.browser.waiting import PATIENCE_SECONDS


class Guests:
    def __init__(self, stack):
        self._stack = stack
        self._backend_token = stack.token({"sub": "backend", "scope": "notifications.admin"})

    def send(self, guest_id, title):
        body = {"guest_id": guest_id, "title": title, "body": "Words."}
        self._post("/admin/notifications", body, self._backend_token)

    def broadcast(self, title):
        """To everyone, people included. Answers the broadcast's id."""
        body = {"everyone": True, "title": title, "body": "Words."}
        return self._post("/admin/broadcasts", body, self._backend_token)["id"]

    def is_done(self, broadcast):
        answer = self._request("GET", f"/admin/broadcasts/{broadcast}", None, self._backend_token)
        return answer.json()["status"] == "done"

    def create(self, subscription):
        """A guest of whom the browser has stored nothing, as after an import."""
        return self._post("/guests", {"subscription": subscription})["guest_id"]

    def holder_of(self, subscription):
        body = {"subscription": subscription}
        answer = self._request("POST", "/guests/recognise", body).json()
        assert "guest_id" in answer or answer["code"] == "not_found", answer
        return answer.get("guest_id")

    def erase(self, subscription):
        token = self._post("/guests/recognise", {"subscription": subscription})["access_token"]
        assert self._request("DELETE", "/account", None, token).ok

    def _post(self, path, body, token=None):
        answer = self._request("POST", path, body, token)
        assert answer.ok, answer.text
        return answer.json()

    def _request(self, method, path, body, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        url = self._stack.url + path
        return requests.request(method, url, json=body, headers=headers, timeout=PATIENCE_SECONDS)
