"""The rules by which a subject and an alias come to mean one person."""

from collections.abc import Sequence
from dataclasses import dataclass

from pushkeep import clock
from pushkeep.auth.caller import Caller
from pushkeep.errors import Code, Refusal
from pushkeep.participants import store
from pushkeep.participants.models import Participant
from pushkeep.participants.preferences import Preferences
from pushkeep.table import writes

MAX_ALIASES = 20


@dataclass
class Identity:
    """A caller's subject, and their alias unless that is known as somebody's subject."""

    caller: Caller
    subject: Participant
    alias: Participant | None

    def __post_init__(self) -> None:
        if self.alias and self.alias.is_subject:
            self.alias = None

    @property
    def preferences(self) -> Preferences | None:
        if self.subject.preferences is None and self.alias and self._alias_is_free:
            return self.alias.preferences
        return self.subject.preferences

    def inboxes(self) -> list[str]:
        """The refs whose notifications are the caller's."""
        if self.subject.closure:
            return []
        refs = inboxes_of(self.subject, self.alias)
        return [*refs, self.alias.ref] if self.alias and self._alias_is_free else refs

    def possible_inboxes(self) -> list[str]:
        """All of `inboxes` and perhaps more, known without a read."""
        refs = [self.subject.ref, *self.subject.aliases, *([self.alias.ref] if self.alias else [])]
        return list(dict.fromkeys(refs))

    def register(self) -> list[writes.Write]:
        """What a subscribe or a preference write does first: reopen, and link the alias.

        Changes `subject`, which the caller saves in one transaction with the writes given here.
        """
        subject, alias = self.subject, self.alias
        if subject.closure and not subject.closure.erased:
            raise Refusal(Code.CLOSURE_IN_PROGRESS)
        if not self._may_reopen(subject):
            raise Refusal(Code.ACCOUNT_CLOSED)
        self.become_subject()
        subject.closure, subject.user_id = None, self.caller.subject

        if alias is None or alias.linked_to == subject.ref or not self._may_reopen(alias):
            return []
        if alias.ref not in subject.aliases:
            if len(subject.aliases) >= MAX_ALIASES:
                return []
            subject.aliases.append(alias.ref)
        if self._alias_is_free:
            _inherit(subject, alias)
        alias.linked_to, alias.claimed_by = subject.ref, alias.claimed_by or subject.ref
        alias.closure = alias.user_id = None
        return [store.save(alias)]

    def become_subject(self) -> None:
        # Someone may have taken this identifier as an alias before it was known as a subject.
        self.subject.is_subject, self.subject.linked_to, self.subject.claimed_by = True, None, None

    @property
    def _alias_is_free(self) -> bool:
        return self.alias is not None and not self.alias.claimed_by and not self.alias.closure

    def _may_reopen(self, participant: Participant) -> bool:
        closure = participant.closure
        return closure is None or (
            closure.erased and self.caller.issued_at > closure.at.timestamp()
        )


def _inherit(subject: Participant, alias: Participant) -> None:
    if subject.preferences is None:
        subject.preferences, alias.preferences = alias.preferences, None
    caps = [*(subject.inherited_caps or []), alias.cap]
    subject.inherited_caps = [cap for cap in caps if cap and cap.until > clock.now()] or None


def identity_of(caller: Caller) -> Identity:
    names = [caller.subject, caller.alias] if caller.alias else [caller.subject]
    subject, *aliases = store.get_many(*map(store.ref_for, names))
    return Identity(caller, subject, aliases[0] if aliases else None)


def inboxes_of(subject: Participant, known_alias: Participant | None = None) -> list[str]:
    """The subject's own ref, and those of the aliases that they were the first to link."""
    known = [known_alias] if known_alias else []
    former = [ref for ref in subject.aliases if ref not in [alias.ref for alias in known]]
    aliases = known + store.get_many(*former)
    return [subject.ref, *(alias.ref for alias in aliases if alias.claimed_by == subject.ref)]


def owns_inbox(caller: Caller, ref: str) -> bool:
    subject_ref = store.ref_for(caller.subject)
    if ref == subject_ref:
        return True
    holder = store.get(ref)
    if holder.claimed_by or holder.is_subject or holder.closure:
        return holder.claimed_by == subject_ref
    return caller.alias is not None and ref == store.ref_for(caller.alias)


def addressee(user_id: str) -> Participant:
    """Whom a sender or an operator means by an identifier, as of now."""
    named = store.get(store.ref_for(user_id))
    return store.get(named.linked_to) if named.linked_to else named


def addressees(user_ids: Sequence[str]) -> list[Participant]:
    """The same for many at once, in their order."""
    named = store.get_many(*map(store.ref_for, user_ids))
    subjects = store.get_many(*{each.linked_to for each in named if each.linked_to})
    by_ref = {each.ref: each for each in subjects}
    return [by_ref[each.linked_to] if each.linked_to else each for each in named]
