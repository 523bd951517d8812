"""From a sender's request to a message, and from a message to one person's notification."""

import json
from urllib.parse import urlsplit

from pushkeep import clock
from pushkeep.catalog import texts
from pushkeep.catalog.models import BATCH_FACTS, DIRECT, Batch, Catalog, Rule
from pushkeep.errors import Code, Refusal, invalid
from pushkeep.fields import MAX_BODY, MAX_TITLE, check_link
from pushkeep.keys.api import digest
from pushkeep.notifications.content import DEFAULT_TTL, Content
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import (
    MAX_BATCH_EVENTS,
    BatchEvent,
    BatchText,
    Message,
    Notification,
    Wording,
)

_SET_BY_A_RULE = ("title", "body", "kind", "family", "type", "severity", "url")


def compose(content: Content, catalog: Catalog) -> Message:
    rule = _direct(content, catalog) if content.rule_id is None else _filled(content, catalog)
    kind = catalog.kind(rule.kind)
    return Message(
        community_id=content.community_id,
        rule_id=content.rule_id or DIRECT,
        kind=rule.kind,
        private=catalog.is_private(rule.kind),
        family=rule.family,
        type=rule.type,
        severity=rule.severity,
        url=rule.url,
        lifetime=content.ttl or DEFAULT_TTL,
        email_after=kind.email_after if kind else None,
        urgency=content.urgency,
        collapse_key=content.collapse_key,
        accepted_at=clock.now() if content.collapse_key else None,
        wording=Wording(title=rule.title, body=rule.body),
        batch=_batch_event(content, catalog.rules.get(content.rule_id or "")),
    )


def personalize(
    message: Message, id: NotificationId, user_id: str, lang: str, catalog: Catalog
) -> Notification:
    envelope = {name: value for name, value in message if name not in ("wording", "batch")}
    return Notification(
        **envelope,
        id=id,
        user_id=user_id,
        title=catalog.resolve(message.wording.title, lang),
        body=catalog.resolve(message.wording.body, lang),
    )


def batch_text(event: BatchEvent, lang: str, catalog: Catalog) -> BatchText:
    title = catalog.resolve(event.wording.title, lang)
    body = catalog.resolve(event.wording.body, lang)
    named = texts.facts_in(title, body) - BATCH_FACTS
    return BatchText(title=title, body=body, facts={name: event.facts[name] for name in named})


def _direct(content: Content, catalog: Catalog) -> Rule:
    if content.facts is not None:
        raise invalid(["body", "facts"], "facts go with a rule_id", "extra_forbidden")
    for name in ("title", "body"):
        if getattr(content, name) is None:
            raise invalid(["body", name], "give title and body, or a rule_id", "missing")
    given = content.model_dump(include=set(_SET_BY_A_RULE), exclude_none=True)
    if content.kind is not None:
        given["kind"] = _kind(content.kind, catalog)
    return Rule.model_construct(**given)


def _kind(name: str, catalog: Catalog) -> str:
    """A listed kind is stored in the catalogue's spelling, and an unlisted one as it was sent."""
    listed = catalog.requested_kind(name, ["body", "kind"])
    if listed is None and catalog.strict_kinds:
        message = "the catalogue has no such kind, and it sets strict_kinds"
        raise invalid(["body", "kind"], message, "unknown_kind")
    return listed or name


def _filled(content: Content, catalog: Catalog) -> Rule:
    for name in _SET_BY_A_RULE:
        if getattr(content, name) is not None:
            raise invalid(["body", name], "the rule sets this; leave it out", "extra_forbidden")
    rule = catalog.rules.get(content.rule_id or "")
    if rule is None:
        raise invalid(["body", "rule_id"], "the catalogue has no such rule", "unknown_rule")
    facts = _facts(content)
    if missing := sorted(rule.needed_facts - set(facts)):
        faults = [
            {"loc": ["body", "facts", name], "msg": "the rule needs this fact", "type": "missing"}
            for name in missing
        ]
        raise Refusal(Code.INVALID_REQUEST, faults)
    return _with_facts(rule, facts)


def _facts(content: Content) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in (content.facts or {}).items()
    }


def _batch_event(content: Content, rule: Rule | None) -> BatchEvent | None:
    if rule is None or rule.batch is None:
        return None
    batch = rule.batch
    facts = _facts(content)
    wording = _batch_wording(rule, batch)
    # Refused now, since nobody could be told later that the grown batch's text is too long.
    largest = {"count": str(MAX_BATCH_EVENTS), "others": str(MAX_BATCH_EVENTS - 1)}
    _with_facts(rule.model_copy(update=dict(wording)), facts | largest)
    # The kind and the community decide where it may go, so all of a batch must share them.
    grouping = [content.rule_id, rule.kind, content.community_id]
    key = digest("batch", *grouping, *(facts[name] for name in batch.by))
    named = texts.facts_in(wording.title, wording.body) - BATCH_FACTS
    return BatchEvent(
        key=key,
        window=batch.window,
        waits=batch.first == "wait",
        distinct=digest("distinct", key, facts[batch.distinct])[:12] if batch.distinct else None,
        wording=wording,
        facts={name: facts[name] for name in named},
    )


def _batch_wording(rule: Rule, batch: Batch) -> Wording:
    return Wording(
        title=rule.title if batch.title is None else batch.title,
        body=rule.body if batch.body is None else batch.body,
    )


def _with_facts(rule: Rule, facts: dict[str, str]) -> Rule:
    filled = rule.model_copy(
        update={
            "title": texts.fill(rule.title, facts),
            "body": texts.fill(rule.body, facts),
            "url": texts.fill_link(rule.url, facts),
        }
    )
    _check_filled(filled, rule)
    return filled


def _check_filled(rule: Rule, unfilled: Rule) -> None:
    try:
        check_link(rule.url)
        if _dot_steps(rule.url) > _dot_steps(unfilled.url):
            raise ValueError("the link has . or .. in its path, and would lead to another page")
        if texts.is_blank(rule.title):
            raise ValueError("the title is blank")
        for name, text, limit in (("title", rule.title, MAX_TITLE), ("body", rule.body, MAX_BODY)):
            if any(len(each) > limit for each in texts.variants(text)):
                raise ValueError(f"a {name} can have at most {limit} characters")
    except ValueError as error:
        raise invalid(["body", "facts"], f"with these facts, {error}", "value_error") from None


def _dot_steps(link: str) -> int:
    """Encoding cannot disarm these: browsers read %2E%2E as .. too."""
    return sum(step in (".", "..") for step in urlsplit(link).path.split("/"))
