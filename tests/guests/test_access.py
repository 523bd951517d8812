"""What a guest's token opens, and how senders and operators name a guest."""

import re

import pytest
from tests.broadcasts.crowd import broadcast
from tests.support.callers import ok, refusal

from pushkeep.http.endpoint import Access
from pushkeep_cli.local import template

pytestmark = pytest.mark.slow

TEXT = {"title": "Hi", "body": "There"}


def statuses(stack, caller, *accesses):
    """The status of an empty request to each route with one of these kinds of access."""
    found = {}
    for trigger in template.triggers("HttpApi"):
        method, path = trigger.properties["Method"], trigger.properties["Path"]
        if stack.functions.handler(trigger.function).spec.access in accesses:
            response = caller.request(method, re.sub(r"\{\w+\}", "x", path), {})
            found[method, path] = response.status_code
    return found


def test_a_guest_has_an_inbox_preferences_devices_and_an_export(stack, guest, sender):
    tab = guest.open_tab()
    sent = sender.deliver(guest, kind="news")
    assert (sent["user_id"], sent["guest_id"], sent["status"]) == (None, guest.id, "sent")
    assert tab.hints()
    assert ok(guest.put(f"/notifications/{sent['id']}"))["read_at"]

    ok(guest.patch("/preferences/me", {"kinds": {"news": {"enabled": False}}}))
    assert sender.deliver(guest, kind="news")["status"] == "suppressed"
    assert len(guest.device.pushes) == 1

    exported = ok(guest.get("/account/export"))["items"]
    assert {each["type"] for each in exported} >= {"preferences", "record", "notification"}
    assert exported[0]["data"].items() >= {"user_id": None, "guest_id": guest.id}.items()
    assert exported[0]["data"]["kept_until"].startswith("2030-04-22")


def test_guests_get_broadcasts_in_their_browsers_language(stack, guest):
    italian = stack.guest(community_id="north", hints={"lang": "it-IT"})
    gone = stack.guest()
    gone.prefer(lang="it")
    gone.unsubscribe(gone.device)
    broadcast(stack, title={"en": "Sale", "it": "Saldi"})
    stack.drain()
    broadcast(stack, community_id="north", title="North")
    stack.drain()
    assert [push.json["title"] for push in guest.device.pushes] == ["Sale"]
    assert [push.json["title"] for push in italian.device.pushes] == ["Saldi", "North"]
    assert [(each["user_id"], each["guest_id"]) for each in guest.inbox()] == [(None, guest.id)]
    assert gone.inbox() == []


def test_the_token_opens_no_admin_route_and_claims_nobody(stack, guest):
    found = statuses(stack, guest, Access.SENDER, Access.ADMIN, Access.CLAIMANT)
    assert set(found.values()) == {401}


@pytest.mark.parametrize("ending", ["an hour", "claim", "erasure"])
def test_the_token_dies_on_every_route(stack, guest, ada, ending):
    stack.skip(minutes=59)
    assert guest.inbox() == []
    ada.sign_in()
    {
        "an hour": lambda: stack.skip(61),
        "claim": lambda: ok(ada.post("/guests/claim", guest.claim)),
        "erasure": lambda: ok(guest.delete("/account")),
    }[ending]()
    assert set(statuses(stack, guest, Access.PARTICIPANT, Access.OPTIONAL).values()) == {401}


def test_no_other_token_of_ours_is_an_access_token(stack, guest):
    ticket = ok(guest.post("/notifications/live"))["url"].partition("ticket=")[2]
    for token in (guest.device.device_token, ticket, guest.token[:-1], guest.id):
        assert stack.caller(token).get("/notifications").status_code == 401


@pytest.mark.parametrize(
    "wish", [{"email": "g@shop.example"}, {"channel_email": True}, {"email_digest": "daily"}]
)
def test_a_guest_gets_no_email(stack, guest, wish):
    assert refusal(guest.patch("/preferences/me", wish)) == (403, "sign_in_required")
    shown = ok(guest.get("/preferences/me"))
    assert refusal(guest.put("/preferences/me", shown | wish)) == (403, "sign_in_required")
    assert ok(guest.put("/preferences/me", shown)) == shown
    stack.drain()
    assert stack.mail == []


def test_no_subject_or_alias_can_pose_as_a_guest(stack, guest, sender):
    for_the_guest = sender.deliver(guest, title="For the guest")
    for poser in (stack.participant(guest.id), stack.participant(alias=guest.id)):
        poser.prefer(lang="it")
        assert (poser.inbox(), poser.records()) == ([], [])
        assert poser.get(f"/notifications/{for_the_guest['id']}").status_code == 404
    sender.deliver(guest.id, title="For the user of that name")
    broadcast(stack, [guest.id])
    stack.drain()
    ok(stack.admin().delete(f"/admin/participants/{guest.id}"))
    assert [each["title"] for each in guest.inbox()] == ["For the guest"]
    assert len(guest.device.pushes) == 1


def test_a_send_names_exactly_one_participant_and_only_a_guest_who_exists(stack, guest, sender):
    def send(**name):
        return sender.post("/admin/notifications", TEXT | name)

    stored = stack.dump()
    assert [(f["loc"], f["type"]) for f in ok(send(), 422)["detail"]] == [
        (["body", "user_id"], "missing")
    ]
    assert "not both" in send(user_id="ada", guest_id=guest.id).text
    assert [f["loc"] for f in ok(send(guest_id="ada"), 422)["detail"]] == [["body", "guest_id"]]
    assert refusal(send(guest_id="gst_" + "0" * 24)) == (404, "not_found")
    assert stack.dump() == stored
    ok(guest.delete("/account"))
    assert refusal(send(guest_id=guest.id)) == (410, "account_closed")


def test_support_explains_and_erases_a_guest(stack, guest, admin):
    named = {"query_string": {"guest_id": guest.id}}
    assert ok(admin.get("/admin/participants/-", **named))["causes"] == ["reachable"]
    assert refusal(admin.delete("/admin/participants/ada", **named)) == (422, "invalid_request")
    both = {"query_string": {"guest_id": guest.id, "user_id": "ada"}}
    assert refusal(admin.delete("/admin/participants/-", **both)) == (422, "invalid_request")
    unknown = {"query_string": {"guest_id": "gst_" + "0" * 24}}
    assert refusal(admin.delete("/admin/participants/-", **unknown)) == (404, "not_found")
    receipt = ok(admin.delete("/admin/participants/-", **named))
    assert ok(admin.get("/admin/participants/-/closure", **named)) == receipt
    assert guest.id not in stack.dump()
