"""Random lives of one account, through the real handlers, against the model in model.py.

Every endpoint and device token ever used stays in play, so most steps are late or repeated ones.
`make test-lifecycle` makes a longer run.
"""

import os
import sys

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from tests.subscriptions import model, steps
from tests.subscriptions.model import DAY, Endpoint, Life, Token
from tests.support.callers import ok, refusal

EXAMPLES = int(os.environ.get("LIFECYCLE_EXAMPLES", "6"))
STEPS = int(os.environ.get("LIFECYCLE_STEPS", "20"))
SEED = int(os.environ.get("LIFECYCLE_SEED", "1"))

communities = st.sampled_from([None, "north", "south"])
topics = st.tuples(st.sampled_from(list(model.RETENTION)), communities)
kinds = st.sampled_from(["orders", "news"])
# How far back to reach among the endpoints or tokens: mostly the recent ones, which are live.
ages = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 5, 8])


def pick(things, age):
    return things[-1 - age % len(things)]


class Account(RuleBasedStateMachine):
    def __init__(self, stack):
        super().__init__()
        stack.reset()
        stack.set(DEFAULT_MAX_PER_DAY=1000, MAX_PER_DAY_LIMIT=1000)
        self.stack = stack
        self.person = stack.participant(alias="ada")
        self.sender = stack.sender()
        self.now = self.closed_until = 0
        self.endpoints = []
        self.tokens = []
        self.sent = {}
        self.pushed = set()
        self.is_swept = True

    @initialize(first=topics, second=topics, one_browser=st.booleans())
    def start(self, first, second, one_browser):
        """With a rotation, which a short run would otherwise rarely make while a token is live."""
        self.subscribe(None, first)
        self.subscribe(0 if one_browser else None, second)
        self.rotate(0, "new")

    # --- The person ---

    @rule(age=st.none() | ages, topic=topics)
    def subscribe(self, age, topic):
        endpoint = self.new_endpoint() if age is None else pick(self.endpoints, age)
        self.person.sign_in()
        device = self.person.subscribe(endpoint.device, purpose=topic[0], community_id=topic[1])
        if not endpoint.life.topics:
            endpoint.life = Life(endpoint, object())
        endpoint.life.topics[topic] = None
        endpoint.life.confirm(self.now)
        self.closed_until = 0
        self.keep(endpoint, [device.record], device.device_token)

    @rule(age=ages, community=communities)
    def unsubscribe(self, age, community):
        life = pick(self.endpoints, age).life
        self.person.unsubscribe(life.endpoint.device, community_id=community)
        life.topics = {topic: end for topic, end in life.topics.items() if topic[1] != community}

    @rule(age=ages, signed_in=st.booleans())
    def logout(self, age, signed_in):
        if signed_in:
            life = pick(self.endpoints, age).life
            steps.log_out(self.person, life.endpoint.device)
        else:
            token = pick(self.tokens, age)
            response = self.stack.anonymous.post("/webpush/logout", {"device_token": token.text})
            assert response.status_code == (200 if self.now < token.expires else 400)
            life = token.life
            if response.status_code == 400 or not life.is_latest_of_its_endpoint:
                return
        life.latest.topics = {}

    @rule()
    def close(self):
        assert ok(self.person.delete("/account"))["status"] == "complete"
        assert {item["sk"] for item in self.stack.items()} == {"state"}
        for endpoint in self.endpoints:
            endpoint.life.topics = {}
        if self.now >= self.closed_until:
            self.closed_until = self.now + model.CLOSURE

    # --- The browser ---

    @rule(age=ages, permission=st.sampled_from(["granted", "granted", "denied", "default"]))
    def reconcile(self, age, permission):
        life = pick(self.endpoints, age).life
        answer = steps.reconcile(self.person, life.endpoint.device, permission)
        if permission != "granted":
            life.topics = {}
        if not life.topics:
            assert answer["device_token"] is None
            assert answer["next_action"] not in ("send", "renew")
            return
        assert answer["next_action"] == ("renew" if life.stale else "send")
        if not life.stale:
            life.confirm(self.now)
        self.keep(life.endpoint, answer["records"], answer["device_token"])

    @rule(age=ages)
    def reconcile_with_a_new_endpoint(self, age):
        old = pick(self.endpoints, age)
        device = self.stack.device()
        answer = steps.reconcile(self.person, device, record_id=old.record_id)
        # The page's record id is no use once that record is forgotten; the model does not say when.
        if answer["next_action"] == "send":
            assert old.life.latest.topics
            old.life.latest.move_to(new := self.new_endpoint(device), self.now)
            self.keep(new, answer["records"], answer["device_token"])
        else:
            known = [record["recordId"] for record in self.person.records()]
            assert not (old.life.latest.topics and old.record_id in known)

    @rule(age=ages, to=st.sampled_from(["new", "new", "same", "nothing"]))
    def rotate(self, age, to):
        token = pick(self.tokens, age)
        life = token.life
        target = token.life.endpoint
        device = {"new": self.stack.device(), "same": target.device, "nothing": None}[to]
        response = steps.try_rotate(self.stack, token.text, device)
        if self.now >= token.expires:
            assert refusal(response) == (400, "invalid_token")
        elif not life.topics:
            assert refusal(response) == (409, "subscription_ended")
        else:
            if to == "new":
                life.move_to(target := self.new_endpoint(device), self.now)
            elif to == "nothing":
                life.paused = True
            elif not life.stale:
                life.confirm(self.now)
            self.keep(target, ok(response)["records"], response.json["device_token"], token.expires)

    # --- Senders, push services and time ---

    @rule(kind=kinds, community=communities)
    def send(self, kind, community):
        self.work()
        expected = [each for each in self.endpoints if each.life.takes(kind, community)]
        self.queue_a_send(kind, community)
        self.stack.drain()
        assert self.check_pushes() == expected

    @rule(kind=kinds, community=communities)
    def queue_a_send(self, kind, community):
        body = {"user_id": self.person.subject, "title": "Hi", "body": "You", "kind": kind}
        response = self.sender.post("/admin/notifications", body | {"community_id": community})
        if self.now < self.closed_until:
            assert refusal(response) == (410, "account_closed")
        else:
            self.sent[ok(response, 202)["id"]] = kind, community

    @rule(age=ages, answer=st.sampled_from([410, 410, 503]))
    def answer_a_send_with_a_failure(self, age, answer):
        """After a 503, the retry waits while other steps happen."""
        self.work()
        device = pick(self.endpoints, age).device
        device.answer(answer)
        self.send("orders", None)
        device.script.clear()

    @rule(
        hours=st.sampled_from([1, 6 * DAY, 7 * DAY, 23 * DAY, 30 * DAY, 60 * DAY, 89 * DAY]),
        swept=st.booleans(),
    )
    def pass_time(self, hours, swept):
        """Unless `swept`, nothing runs meanwhile, so each read must check the dates itself."""
        if swept:
            self.work()
        (self.stack.advance if swept else self.stack.skip)(hours=hours)
        self.now = self.now + hours
        self.is_swept = swept
        for endpoint in self.endpoints:
            endpoint.life.expire(self.now)

    def teardown(self):
        """So that even a short life ends with a test of who is still pushed to."""
        if sys.exception() is None:
            self.send("orders", None)
            self.send("news", "north")

    # --- What must always hold ---

    @invariant()
    def only_an_explicit_subscribe_makes_a_topic_live_and_only_once(self):
        shown = ("browserId", "purpose", "communityId", "subscriptionState")
        live = [
            (*(record[name] for name in shown), record["deliveryState"] == "stale")
            for record in self.person.records()
            if record["subscriptionState"] in ("active", "rotating")
        ]
        expected = [
            (each.browser_id, *topic, "rotating" if each.life.paused else "active", each.life.stale)
            for each in self.endpoints
            for topic in each.life.topics
        ]
        assert sorted(live, key=str) == sorted(expected, key=str)

    @invariant()
    def no_ended_record_holds_a_route(self):
        stored = steps.stored_routes(self.stack)
        needed = {e.browser_id for e in self.endpoints if e.life.topics and not e.life.stale}
        assert stored == needed if self.is_swept else stored >= needed
        for item in self.stack.items():
            if item.get("id") in stored:
                states = {record["subscription_state"] for record in item["records"]}
                assert states & {"active", "rotating"}

    @invariant()
    def nothing_is_pushed_behind_our_back(self):
        assert self.check_pushes() == []
        self.stack.check_nothing_went_wrong()

    def check_pushes(self):
        """Gives the endpoint of each new request, having checked that it may get one."""
        reached = []
        for endpoint in self.endpoints:
            life = endpoint.life
            attempts = endpoint.device.attempts[endpoint.attempts_seen :]
            endpoint.attempts_seen += len(attempts)
            for push in attempts:
                reached.append(endpoint)
                assert life.takes("orders", None), "a push to a record that is not live"
                if push.status == 201:
                    id = push.json["data"]["notification_id"]
                    assert life.takes(*self.sent[id]), "a push that the person did not agree to"
                    assert (life.browser, id) not in self.pushed, "two pushes to one browser"
                    self.pushed.add((life.browser, id))
                elif push.status == 410:
                    life.lose_route(self.now)
        return reached

    # --- Bookkeeping ---

    def work(self):
        """Lets queued sends and waiting retries go out."""
        self.stack.advance(15)
        self.check_pushes()

    def new_endpoint(self, device=None):
        self.endpoints.append(Endpoint(device or self.stack.device()))
        return self.endpoints[-1]

    def keep(self, endpoint, records, token, expires=None):
        live = next(each for each in records if each["reason"] is None)
        endpoint.browser_id = live["browserId"]
        endpoint.record_id = live["recordId"]
        self.tokens.append(Token(token, endpoint.life, expires or self.now + model.TOKEN_LIFETIME))


def run(new_machine):
    run_state_machine_as_test(
        seed(SEED)(new_machine),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=STEPS,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )


@pytest.mark.slow
def test_no_order_of_events_breaks_the_lifecycles_promises(stack):
    run(lambda: Account(stack))


def test_a_fixed_sequence_covers_what_a_short_random_run_can_miss(stack):
    account = Account(stack)
    account.start(("general", "north"), ("order-status", None), one_browser=True)
    for step in (
        lambda: account.subscribe(0, ("general", "south")),
        lambda: account.unsubscribe(0, "north"),
        lambda: account.reconcile(0, "granted"),
        lambda: account.rotate(0, "nothing"),
        lambda: account.reconcile_with_a_new_endpoint(0),
        lambda: account.pass_time(30 * DAY, swept=False),
        lambda: account.answer_a_send_with_a_failure(0, 410),
        lambda: account.rotate(0, "new"),
        lambda: account.logout(1, signed_in=False),
        lambda: account.subscribe(0, ("general", None)),
        account.close,
    ):
        step()
        account.only_an_explicit_subscribe_makes_a_topic_live_and_only_once()
        account.no_ended_record_holds_a_route()
        account.teardown()
