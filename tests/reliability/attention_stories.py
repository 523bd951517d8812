"""Stories, as in stories.py, of batches, delayed mail, digests and retraction."""

from tests.attention.collaboration import (
    change,
    comment,
    comment_body,
    member,
    pushed,
    rows,
    slots_taken,
    subjects,
    use_catalog,
)
from tests.broadcasts.crowd import broadcast
from tests.reliability.stories import persistently
from tests.support.callers import ok


def _scene(stack, **changes):
    use_catalog(stack, **changes)
    return member(stack), stack.sender()


def _post(sender, path, body, key):
    response = persistently(sender.post, path, body, headers={"Idempotency-Key": key})
    assert response.status_code in (200, 202)
    return response.json


def batch(stack):
    # Long enough that the second event finds the window open after any retry of the first.
    ada, sender = _scene(stack, batch={"window": "30m"})
    yield
    body = {"user_id": ada.subject, **comment_body()}
    first = _post(sender, "/admin/notifications", body, "first")
    stack.drain()
    second = _post(sender, "/admin/notifications", body, "second")
    yield
    assert first["id"] == second["id"]
    assert rows(ada) == [("2 comments on Plan", 2)]
    assert (pushed(ada)[-1], slots_taken(stack)) == ("2 comments on Plan", 1)


def batch_by_broadcast(stack):
    """It joins one person's batch, and starts another's."""
    ada, sender = _scene(stack, batch={"window": "30m"})
    comment(sender, ada)
    stack.drain()
    yield
    _post(sender, "/admin/broadcasts", {"user_ids": [ada.subject, "bob"], **comment_body()}, "key")
    yield
    assert rows(stack.participant(alias="bob")) == [("Bo commented on Plan", 1)]
    assert rows(ada) == [("2 comments on Plan", 2)]
    assert (pushed(ada)[-1], slots_taken(stack)) == ("2 comments on Plan", 1)


def delayed_mail(stack):
    ada, sender = _scene(stack)
    sent = sender.send(ada, kind="mentions")
    yield
    yield
    assert set(pushed(ada)) == set(subjects(stack)) == {"Hello"}
    report = sender.report(sent)
    (mail,) = [each for each in report["deliveries"] if each["channel"] == "email"]
    assert mail["at"] > report["email_due_at"][:19]


def digest(stack):
    ada, sender = _scene(stack)
    change(ada, email_digest="weekly")
    sent = sender.deliver(ada, kind="news")
    yield
    wish = {"email_digest": "daily", "digest_at": "12:20"}
    ok(persistently(ada.patch, "/preferences/me", wish))
    yield
    assert set(subjects(stack)) == {"Your daily digest: 1 unread"}
    assert sender.report(sent)["deliveries"][-1]["outcome"] == "accepted"
    support = ok(stack.admin().get(f"/admin/participants/{ada.subject}"))
    assert support["digest"]["next_at"] == "2030-01-16T12:20:00Z"


def retract(stack):
    ada, sender = _scene(stack)
    comment(sender, ada, doc="Secret")
    stack.drain()
    sent = comment(sender, ada, doc="Secret")
    yield
    ok(persistently(sender.post, f"/admin/notifications/{sent['id']}/retract"), 204)
    yield
    assert (ada.inbox(), len(pushed(ada))) == ([], 1)
    assert "Secret" not in stack.dump()


def retract_broadcast(stack):
    ada, sender = _scene(stack)
    sent = broadcast(stack, [ada, "bob"], title="Secret")
    stack.drain()
    yield
    ok(persistently(sender.post, f"/admin/broadcasts/{sent['id']}/retract"), 204)
    yield
    assert ada.inbox() == []
    assert "Secret" not in stack.dump()


STORIES = [batch, batch_by_broadcast, delayed_mail, digest, retract, retract_broadcast]
