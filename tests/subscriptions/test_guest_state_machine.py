"""Random lives of guests and of one person who claims them, against guest_model.py.

Every device, token and push ever seen stays in play. `make test-lifecycle` makes a longer run.
"""

import sys
from collections import Counter

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from tests.broadcasts.crowd import TEXT, broadcast, work_off
from tests.reliability import invariants
from tests.subscriptions import guest_model, model, steps
from tests.subscriptions.guest_model import AccessToken, DeviceToken, Holder, Notification
from tests.subscriptions.model import DAY
from tests.subscriptions.test_state_machine import ages, communities, kinds, pick, run, topics
from tests.support.callers import ok, refusal
from tests.support.harness import START

UNAUTHORIZED = (401, "unauthorized")
ENDED = (409, "subscription_ended")
NOT_FOUND = (404, "not_found")
INVALID_TOKEN = (400, "invalid_token")
READS = ["/notifications", "/preferences/me", "/webpush/subscriptions", "/account/export"]

# Whether a page load comes first. Without one, the token has often expired.
visits = st.sampled_from([True, True, False])


def hour_of(millis):
    return (millis - int(START.timestamp()) * 1000) // 3_600_000


def opt_in_body(device, topic):
    return {"subscription": device.subscription, "purpose": topic[0], "community_id": topic[1]}


class Guests(RuleBasedStateMachine):
    def __init__(self, stack):
        super().__init__()
        stack.reset()
        stack.set(ALLOW_GUESTS="true", DEFAULT_MAX_PER_DAY=1000, MAX_PER_DAY_LIMIT=1000)
        self.stack = stack
        self.ada = stack.participant()
        self.admin = stack.admin()
        self.now = 0
        self.person = Holder(self)
        self.guests = []
        self.devices = []
        self.attempts_seen = Counter()
        self.tokens = []
        self.device_tokens = []
        self.notifications = {}
        self.is_swept = True

    @initialize(first=topics, second=topics)
    def start(self, first, second):
        self.opt_in(None, first)
        self.opt_in(None, second)
        self.broadcast("orders", None)

    # --- A visitor ---

    @rule(age=st.none() | ages, topic=topics)
    def opt_in(self, age, topic):
        device = self.device(age)
        answer = ok(self.stack.anonymous.post("/guests", opt_in_body(device, topic)))
        guest = self.guest_on(device)
        if guest is None:
            assert answer["guest_id"] not in [each.id for each in self.guests]
            self.guests.append(guest := Holder(self, answer["guest_id"]))
        guest.opt_in(device, topic)
        self.keep_access(guest, device, answer)
        self.keep_device_token(guest, device, answer)

    @rule(age=ages)
    def recognise(self, age):
        device = self.device(age)
        before = self.stack.items()
        body = {"subscription": device.subscription}
        response = self.stack.anonymous.post("/guests/recognise", body)
        assert self.stack.items() == before
        if guest := self.guest_on(device):
            self.keep_access(guest, device, ok(response))
        else:
            assert refusal(response) == NOT_FOUND

    # --- A guest, with any token ever issued ---

    @rule(age=ages, visit=visits, path=st.sampled_from(READS))
    def read(self, age, visit, path):
        token = self.token(age, visit)
        response = self.stack.caller(token.text).get(path)
        assert response.status_code == (200 if token.opens else 401)

    @rule(age=ages, visit=visits, on=st.sampled_from(["own", "own", None, 0, 1, 2]), topic=topics)
    def subscribe(self, age, visit, on, topic):
        token = self.token(age, visit)
        device = token.device if on == "own" else self.device(on)
        caller = self.stack.caller(token.text)
        response = caller.post("/webpush/subscribe", opt_in_body(device, topic))
        if not token.opens:
            assert refusal(response) == UNAUTHORIZED
        elif self.guest_on(device) not in (None, token.guest):
            assert refusal(response) == ENDED
        else:
            token.guest.opt_in(device, topic)
            self.keep_device_token(token.guest, device, ok(response))

    @rule(age=ages, visit=visits, community=communities)
    def unsubscribe(self, age, visit, community):
        token = self.token(age, visit)
        body = {"endpoint": token.device.endpoint, "community_id": community}
        response = self.stack.caller(token.text).post("/webpush/unsubscribe", body)
        assert response.status_code == (200 if token.opens else 401)
        if token.opens:
            token.guest.unsubscribe(token.device, community)

    @rule(age=ages, visit=visits)
    def erase(self, age, visit):
        token = self.token(age, visit)
        response = self.stack.caller(token.text).delete("/account")
        assert response.status_code == (200 if token.opens else 401)
        if token.opens:
            token.guest.erase(self.now)
            self.check_is_dead(token)

    @rule(age=ages)
    def rotate(self, age):
        token, device = pick(self.device_tokens, age), self.stack.device()
        response = steps.try_rotate(self.stack, token.text, device)
        if self.now >= token.expires:
            assert refusal(response) == INVALID_TOKEN
        elif not token.is_live:
            assert refusal(response) == ENDED
        else:
            self.devices.append(device)
            token.holder.rotate(token.holder.browsers[token.device], device)
            self.keep_device_token(token.holder, device, ok(response), token.expires)

    @rule(age=ages)
    def click(self, age):
        clicked = pick(list(self.notifications.values()), age)
        body = {"token": clicked.click_token}
        response = self.stack.anonymous.post("/notifications/track-click", body)
        is_old = self.now >= clicked.sent_at + guest_model.NOTIFICATION_LIFETIME
        if is_old or clicked.holder.erased_at is not None:
            assert refusal(response) == NOT_FOUND
            return
        ok(response)
        if not clicked.is_clicked:
            clicked.holder.renew(clicked)
        clicked.is_clicked = True

    # --- The person, on the same devices ---

    @rule(age=ages, visit=visits, on=st.sampled_from(["own", "own", "own", 0, 1]))
    def claim(self, age, visit, on):
        token = self.token(age, visit)
        device = token.device if on == "own" else self.device(on)
        body = {"guest_token": token.text, "subscription": device.subscription}
        self.ada.sign_in()
        response = self.ada.post("/guests/claim", body)
        if token.opens and token.guest.live(device):
            self.person.claim(token.guest, device)
            self.keep_device_token(self.person, device, ok(response))
            self.check_is_dead(token)
        elif token.opens:
            assert refusal(response) == NOT_FOUND
        elif token.is_unexpired and self.person.has_claimed(device):
            ok(response)  # A repeat: the invariants show that it changed nothing.
        else:
            assert refusal(response) == INVALID_TOKEN

    @rule(age=ages, topic=topics, stays=st.booleans())
    def subscribe_as_the_person(self, age, topic, stays):
        device = self.device(age)
        self.ada.sign_in()
        ok(self.ada.post("/webpush/subscribe", opt_in_body(device, topic)))
        self.person.opt_in(device, topic)
        if not stays:
            self.ada.unsubscribe(device, community_id=topic[1])
            self.person.unsubscribe(device, topic[1])

    # --- Senders, push services and time ---

    @rule(
        age=ages, kind=kinds, community=communities, is_gone=st.sampled_from([False] * 3 + [True])
    )
    def send(self, age, kind, community, is_gone):
        guest = pick(self.guests, age)
        body = {"guest_id": guest.id, "kind": kind, "community_id": community, **TEXT}
        expected = self.takers([guest], kind, community)
        for _, device in expected if is_gone else []:
            device.answer(410)
        response = self.admin.post("/admin/notifications", body)
        self.stack.drain()
        if guest.exists:
            ok(response, 202)
        else:
            is_marked = guest.erased_at is not None and self.now < guest.marker_ends
            assert refusal(response) == ((410, "account_closed") if is_marked else NOT_FOUND)
        if not is_gone:
            assert self.arrivals(kind, community) == expected
            return
        for _, device in expected:
            assert [each.status for each in self.new_attempts(device)] == [410]
            guest.lose_route(device)

    @rule(kind=kinds, community=communities)
    def broadcast(self, kind, community):
        everyone = [self.person, *self.guests]
        members = [each for each in everyone if not community or each.belongs_to(community)]
        self.start_broadcast(kind, community)
        self.stack.drain()
        assert self.arrivals(kind, community) == self.takers(members, kind, community)

    @rule(age=ages, is_listed=st.booleans())
    def claim_during_a_broadcast(self, age, is_listed):
        """It misses the claimed browser if it listed the guest, but not yet the person."""
        was_reachable = any(map(self.person.live, self.devices))
        self.start_broadcast("orders", None)
        if is_listed:
            work_off(self.stack, "ChoreQueue")
        self.claim(age, True, "own")
        self.stack.drain()
        expected = self.takers([self.person, *self.guests], "orders", None)
        arrived = self.arrivals("orders", None)
        assert not arrived - expected
        assert all(self.person.has_claimed(device) for _, device in expected - arrived)
        assert arrived == expected or (is_listed and not was_reachable)

    @rule(
        hours=st.sampled_from([1, 6 * DAY, 7 * DAY, 23 * DAY, 30 * DAY, 60 * DAY, 89 * DAY]),
        swept=st.booleans(),
    )
    def pass_time(self, hours, swept):
        """Unless `swept`, nothing runs meanwhile, so each read must check the dates itself."""
        (self.stack.advance if swept else self.stack.skip)(hours=hours, seconds=2)
        start, self.now = self.now, self.now + hours
        self.is_swept = swept
        for guest in self.guests:
            if swept and guest.erased_at is None and not guest.exists:
                guest.erase(max(start, guest.until))

    def teardown(self):
        if sys.exception() is None:
            self.broadcast("orders", None)

    # --- What must always hold ---

    @invariant()
    def the_table_holds_what_the_model_does(self):
        for holder in (self.person, *self.guests):
            holder.forget()
        items = self.stack.items()
        self.check_live_records_and_their_ends(items)
        self.check_guests_and_markers(items)
        invariants.guests_and_lookups_match(self.stack)
        assert [each for device in self.devices for each in self.new_attempts(device)] == []
        self.stack.check_nothing_went_wrong()

    def check_live_records_and_their_ends(self, items):
        """So nothing but an opt-in gives consent, and a click renews just once."""
        names = {item["pk"]: item["user_id"] for item in items if "guest" in item}
        stored = Counter(
            (names.get(item["pk"]), record["purpose"], record.get("community_id"), end)
            for item in items
            for record in item.get("records", [])
            if record["subscription_state"] == "active"
            and self.now < (end := hour_of(record["retention_until"]))
        )
        assert stored == Counter(
            (holder.id, *topic, record.live_until)
            for holder in (self.person, *self.guests)
            for device in holder.browsers
            for topic, record in holder.live(device).items()
        )

    def check_guests_and_markers(self, items):
        guests = {item["user_id"]: item["guest"] for item in items if "guest" in item}
        ends = {id: max(self.now, hour_of(guest["until"])) for id, guest in guests.items()}
        assert ends == {
            each.id: max(self.now, each.until) for each in self.guests if each.erased_at is None
        }
        found = {id for id, guest in guests.items() if "lookup" in guest}
        live = {guest.id for guest in map(self.guest_on, self.devices) if guest}
        assert found == live if self.is_swept else found >= live

        erased = [each for each in self.guests if each.erased_at is not None]
        assert [each.id for each in erased if each.id in str(items)] == []
        markers = [item["pk"] for item in items if "closure" in item]
        assert [item["pk"] for item in items if item["pk"] in markers] == markers
        assert len(markers) >= sum(self.now < each.marker_ends for each in erased)
        if self.is_swept:
            lag = guest_model.TTL_LAG
            assert len(markers) <= sum(self.now <= each.marker_ends + lag for each in erased)

    def check_is_dead(self, token):
        assert refusal(self.stack.caller(token.text).get("/account/closure")) == UNAUTHORIZED

    # --- Bookkeeping ---

    def device(self, age):
        if age is None:
            self.devices.append(self.stack.device())
        return pick(self.devices, age or 0)

    def token(self, age, visit):
        issued = len(self.tokens)
        if visit:
            self.recognise(age)
        return pick(self.tokens, 0 if len(self.tokens) > issued else age)

    def guest_on(self, device):
        holders = [each for each in self.guests if each.live(device)]
        assert len(holders) <= 1
        return holders[0] if holders else None

    def takers(self, holders, kind, community):
        return Counter(
            (holder, device)
            for holder in holders
            for device in holder.browsers
            if holder.wanting(device, kind, community)
        )

    def start_broadcast(self, kind, community):
        broadcast(self.stack, kind=kind, **({"community_id": community} if community else {}))

    def new_attempts(self, device):
        attempts = device.attempts[self.attempts_seen[device] :]
        self.attempts_seen[device] += len(attempts)
        return attempts

    def arrivals(self, kind, community):
        """Counts the new pushes by holder and device, and keeps each for a click."""
        holders = {each.id: each for each in (self.person, *self.guests)}
        arrived = Counter()
        for device in self.devices:
            for attempt in self.new_attempts(device):
                data = attempt.json["data"]
                id = data["notification_id"]
                holder = holders[self.admin.report({"id": id})["guest_id"]]
                records = list(holder.wanting(device, kind, community).values())
                assert records, "a push that nobody agreed to"
                new = Notification(
                    data["click_tracking_token"], holder, (kind, community), self.now
                )
                self.notifications.setdefault(id, new).accepted[device] = records[0]
                arrived[holder, device] += 1
        return arrived

    def keep_access(self, guest, device, answer):
        assert answer["guest_id"] == guest.id
        expires = self.now + guest_model.ACCESS_LIFETIME
        self.tokens.append(AccessToken(answer["access_token"], guest, device, expires))
        guest.forget()

    def keep_device_token(self, holder, device, answer, expires=None):
        assert bool(answer["device_token"]) == bool(holder.live(device))
        if text := answer["device_token"]:
            life, expires = holder.browsers[device].life, expires or self.now + model.TOKEN_LIFETIME
            self.device_tokens.append(DeviceToken(text, holder, device, life, expires))


@pytest.mark.slow
def test_no_order_of_events_breaks_the_promises_to_guests(stack):
    run(lambda: Guests(stack))


@pytest.mark.slow
def test_a_fixed_sequence_covers_what_a_short_random_run_can_miss(stack):
    general, north = ("general", None), ("general", "north")
    guests = Guests(stack)
    guests.start(("order-status", None), general)
    for step in (
        lambda: guests.opt_in(0, north),
        lambda: guests.subscribe(0, False, 1, general),  # on the other guest's device
        lambda: guests.pass_time(23 * DAY, swept=True),
        lambda: guests.read(0, False, "/notifications"),
        lambda: guests.rotate(0),
        lambda: guests.recognise(1),
        lambda: guests.pass_time(DAY, swept=False),
        lambda: guests.click(0),  # on a push to the endpoint before the rotation
        lambda: guests.pass_time(DAY, swept=False),
        lambda: guests.click(0),
        lambda: guests.pass_time(7 * DAY, swept=False),
        lambda: guests.recognise(2),  # expired, and not yet swept
        lambda: guests.opt_in(2, general),
        lambda: guests.subscribe_as_the_person(0, north, stays=False),
        lambda: guests.claim_during_a_broadcast(0, is_listed=True),
        lambda: guests.subscribe_as_the_person(0, general, stays=False),
        lambda: guests.claim(0, False, "own"),  # A repeat revives nothing.
        lambda: guests.opt_in(None, general),
        lambda: guests.subscribe(0, False, None, general),  # on a second device
        lambda: guests.unsubscribe(0, True, None),
        lambda: guests.claim(0, True, "own"),
        lambda: guests.erase(0, False),
        lambda: guests.send(0, "news", None, is_gone=False),
        lambda: guests.send(1, "news", None, is_gone=True),
        lambda: guests.recognise(4),
        lambda: guests.pass_time(23 * DAY, swept=True),
        lambda: guests.pass_time(89 * DAY, swept=True),
    ):
        step()
        guests.the_table_holds_what_the_model_does()
    assert {item["pk"] for item in stack.items()} == {
        item["pk"] for item in stack.items() if item.get("is_subject")
    }
