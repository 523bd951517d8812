"""From a sender's request to a message, and from a message to one person's notification."""

import json
from urllib.parse import urlsplit

from pushkeep import clock
from pushkeep.catalog import texts
from pushkeep.catalog.models import DIRECT, Catalog, Rule
from pushkeep.errors import Code, Refusal, invalid
from pushkeep.fields import MAX_BODY, MAX_TITLE, check_link
from pushkeep.notifications.content import DEFAULT_TTL, Content
from pushkeep.notifications.ids import NotificationId
from pushkeep.notifications.models import Message, Notification, Wording

_SET_BY_A_RULE = ("title", "body", "kind", "family", "type", "severity", "url")


def compose(content: Content, catalog: Catalog) -> Message:
    rule = _direct(content, catalog) if content.rule_id is None else _filled(content, catalog)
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
        urgency=content.urgency,
        collapse_key=content.collapse_key,
        accepted_at=clock.now() if content.collapse_key else None,
        wording=Wording(title=rule.title, body=rule.body),
    )


def personalize(
    message: Message, id: NotificationId, user_id: str, lang: str, catalog: Catalog
) -> Notification:
    envelope = {name: value for name, value in message if name != "wording"}
    return Notification(
        **envelope,
        id=id,
        user_id=user_id,
        title=catalog.resolve(message.wording.title, lang),
        body=catalog.resolve(message.wording.body, lang),
    )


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
    facts = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in (content.facts or {}).items()
    }
    if missing := sorted(texts.facts_in(rule.title, rule.body, rule.url) - set(facts)):
        faults = [
            {"loc": ["body", "facts", name], "msg": "the rule needs this fact", "type": "missing"}
            for name in missing
        ]
        raise Refusal(Code.INVALID_REQUEST, faults)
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
