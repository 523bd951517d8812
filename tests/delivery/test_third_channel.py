"""A channel that only this file knows of gets planning, the cap, retries and the log for free."""

from datetime import timedelta

import pytest
from tests.broadcasts.crowd import broadcast, crowd, progress
from tests.mail.mailbox import logged, reader

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.answers import Answer
from pushkeep.channels.preview import preview
from pushkeep.channels.registry import CHANNELS
from pushkeep.channels.targets import Reach, Target
from pushkeep.notifications.log import Outcome, Reason

ACCEPTED = Answer(Outcome.ACCEPTED)


class Pager:
    name = "pager"
    collapses = False

    def __init__(self):
        self.numbers = {}  # by user id
        self.delay = timedelta()
        self.script = {}  # the next answer, by number
        self.paged = []

    def find_targets(self, notification, recipient):
        numbers = self.numbers.get(recipient.state.participant.user_id, [])
        targets = [Target("pager", address=number, record_id=number) for number in numbers]
        return Reach(targets, not_before=notification.created_at + self.delay)

    def prepare(self, notification, recipient, target):
        return target.address, preview(notification, recipient.language, get_catalog()).title

    def send(self, attempts):
        for attempt in reversed(attempts):  # No answer is matched by its position.
            answer = self.script.pop(attempt.request[0], ACCEPTED)
            if isinstance(answer, Exception):
                raise answer
            if answer == ACCEPTED:
                self.paged.append(attempt.request)
            attempt.finish(answer)

    def note_answers(self, recipient, answers):
        for target, answer in answers:
            if answer.outcome is Outcome.STALE:
                self.numbers[recipient.state.participant.user_id].remove(target.address)


@pytest.fixture
def pager():
    CHANNELS.append(Pager())
    yield CHANNELS[-1]
    CHANNELS.pop()


def pages(report):
    entries = [each for each in report["deliveries"] if each["channel"] == "pager"]
    return {each["record_id"]: (each["outcome"], each["attempts"]) for each in entries}


def test_each_of_its_targets_gets_its_own_answer_and_retry(stack, sender, pager):
    person = reader(stack)
    device = person.subscribe()
    pager.numbers[person.subject] = ["1", "2", "3"]
    pager.script = {
        "1": Answer(Outcome.RETRYING, Reason.PROVIDER_ERROR),
        "2": Answer(Outcome.STALE, Reason.GONE),
    }

    sent = sender.deliver(person)
    assert pages(sent) == {"1": ("retrying", 1), "2": ("stale", 1), "3": ("accepted", 1)}
    stack.advance(10)

    assert pages(sender.report(sent))["1"] == ("accepted", 2)
    assert pager.paged == [("3", "Hello"), ("1", "Hello")]
    assert pager.numbers[person.subject] == ["1", "3"]
    assert (len(device.attempts), len(stack.mail)) == (1, 1)
    assert stack.metric("Deliveries", push_service="pager") == 4


def test_it_waits_while_the_others_go_and_shares_their_slot(stack, ada, device, sender, pager):
    ada.prefer(max_per_day=1)
    pager.numbers[ada.subject] = ["1"]
    pager.delay = timedelta(minutes=10)

    first, second = sender.deliver(ada), sender.deliver(ada)
    stack.advance(minutes=9)
    assert (len(device.pushes), pager.paged) == (1, [])
    stack.advance(minutes=2)

    assert (len(device.pushes), pager.paged) == (1, [("1", "Hello")])
    assert logged(sender.report(first), "pager") == ("accepted", None, 1)
    assert logged(sender.report(second), "pager") == ("suppressed", "rate_limited", 0)


def test_the_status_is_pending_while_only_it_is_left(stack, ada, sender, pager):
    ada.prefer()
    pager.numbers[ada.subject] = ["1"]
    pager.delay = timedelta(minutes=10)

    sent = sender.deliver(ada)
    assert sent["status"] == "pending"
    stack.advance(minutes=11)
    assert sender.report(sent)["status"] == "sent"


def test_it_carries_a_broadcast(stack, pager):
    people = crowd(stack, 2)
    pager.numbers = {person.subject: [person.subject] for person in people}

    sent = broadcast(stack, kind="security")
    stack.drain()

    assert sorted(pager.paged) == sorted((person.subject, "Security") for person in people)
    assert progress(stack, sent) == ("done", {"recipients": 2, "sent": 2})


def test_a_crash_in_it_repeats_no_push(stack, ada, device, sender, pager):
    pager.numbers[ada.subject] = ["1"]
    pager.script = {"1": RuntimeError()}

    sent = sender.deliver(ada)
    stack.advance(10)

    assert pages(sender.report(sent)) == {"1": ("accepted", 2)}
    assert len(device.attempts) == 1
