"""A collaboration app's catalogue, and what its backend does."""

import yaml
from tests.mail.mailbox import reader
from tests.support.callers import ok

CATALOG = """
kinds:
  comments: {label: Comments, description: "", cadence: "", channels: {email: false}}
  mentions: {label: Mentions, description: "", cadence: "", capped: false, email_after: 10m}
  news: {label: {en: News, it: Novità}, description: "", cadence: ""}
  health: {label: Health, description: "", cadence: "", private: true}
  security: {label: Security, description: "", cadence: "", editable: false}
rules:
  new_comment:
    kind: comments
    title: "{actor} commented on {doc}"
    body: "{text}"
    url: /docs/{doc}?by={actor}
    batch:
      by: [doc]
      window: 10m
      distinct: actor
      title: {en: "{count} comments on {doc}", it: "{count} commenti su {doc}"}
      body: "{actor} and {others} more"
"""


def use_catalog(stack, batch=None, **kinds):
    """With these changes to the rule's batch, and to the named kinds."""
    catalog = yaml.safe_load(CATALOG)
    catalog["rules"]["new_comment"]["batch"] |= batch or {}
    for name, changes in kinds.items():
        catalog["kinds"][name] |= changes
    stack.use_catalog(catalog)


def member(stack, address="ada@shop.example", **preferences):
    """Has a `phone`, and wants email."""
    person = reader(stack, address, **preferences)
    person.phone = person.subscribe()
    return person


def comment_body(actor="Bo", doc="Plan", text="Nice"):
    return {"rule_id": "new_comment", "facts": {"actor": actor, "doc": doc, "text": text}}


def comment(sender, to, actor="Bo", doc="Plan", text="Nice", **fields):
    return sender.send(to, **comment_body(actor, doc, text), **fields)


def change(person, **preferences):
    return ok(person.patch("/preferences/me", preferences))


def rows(person):
    return [(each["title"], each["count"]) for each in person.inbox()]


def pushed(person):
    return [push.json["title"] for push in person.phone.pushes]


def subjects(stack):
    return [mail["subject"] for mail in stack.mail]


def log(sender, sent):
    entries = sender.report(sent)["deliveries"]
    return sorted((each["channel"], each["outcome"], each["reason"] or "") for each in entries)


def slots_taken(stack):
    return sum(len(item["cap"]["slots"]) for item in stack.items() if "cap" in item)
