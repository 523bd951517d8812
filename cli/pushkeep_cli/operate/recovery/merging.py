"""What of a person comes back, given what the stack has learned since. No I/O and no clock."""

from collections.abc import Iterable
from datetime import datetime

from pushkeep.account import markers
from pushkeep.participants.models import Closure, Participant
from pushkeep.subscriptions.lifecycle import MAX_ENDED_BROWSERS, MAX_LIVE_BROWSERS
from pushkeep.subscriptions.models import Browser, JournalEntry


def closure_since(old: Participant, current: Participant) -> Closure | None:
    """The closure that has taken what the source holds under this name, even if it was reopened."""
    if old.closure and not old.claimed_by:
        return old.closure
    latest = current.last_erasure
    is_in_source = latest and old.earlier_closure and latest.at <= old.earlier_closure.at
    return None if is_in_source and not current.closure else latest


def closure_by_alias(subject_ref: str, old: Participant, current: Participant) -> Closure | None:
    """A stack that lacked the link marks only the alias, when an operator closes by that name."""
    # If another held it first and it is not marked, the closure was that person's.
    is_theirs = old.linked_to == subject_ref and (old.claimed_by == subject_ref or current.closure)
    return closure_since(old, current) if is_theirs else None


def after_closures(
    old: Participant, of_holder: Closure | None, of_claimant: Closure | None, now: datetime
) -> Participant:
    """What those closures leave of the item. Their erasure is over, since nothing is copied."""
    left = old.model_copy()
    if old.closure:
        left.closure = _finished(old.closure, now)
    elif of_holder:
        left = markers.marker(old, _finished(of_holder, now))
    if old.claimed_by and of_claimant:
        left = markers.after_erasure(left, old.claimed_by, _finished(of_claimant, now))
    left.drop_lapsed(now)
    if left.closure and left.closure.until <= now:
        return Participant(ref=old.ref, claimed_by=left.claimed_by)
    return left


def has_changed_hands(old: Participant, current: Participant) -> bool:
    """Whether somebody else would read what the source holds under this name."""
    owners = {_owner(old), _owner(current)}
    return len(owners) == 2 and None not in owners


def merged(old: Participant, current: Participant) -> Participant:
    """The stack's item, with what it lacks. Whatever it says stands."""
    if current == Participant(ref=current.ref, revision=current.revision):
        # Its communities follow from the browsers that come back.
        return old.model_copy(update={"revision": current.revision, "communities": None})
    new = current.model_copy()
    if current.closure or old.closure or has_changed_hands(old, current):
        return new
    if _owner(current) is None:
        new.is_subject = old.is_subject
        new.linked_to = old.linked_to
        new.claimed_by = old.claimed_by
    if not new.claimed_by:
        new.user_id = current.user_id or old.user_id
        new.preferences = current.preferences or old.preferences
        new.hints = current.hints or old.hints
    # A closure finds an alias's items only through this list.
    new.aliases = list(dict.fromkeys([*current.aliases, *old.aliases]))
    new.earlier_closure = current.earlier_closure or old.earlier_closure
    return new


def after_sends(new: Participant) -> Participant:
    """For a name that the stack took sends for while it lacked the item: they go to its holder."""
    if new.closure:
        unfinished = new.closure.model_copy(update={"erased_at": None, "inboxes": [new.ref]})
        return Participant(ref=new.ref, is_subject=new.is_subject, closure=unfinished)
    return new.model_copy(update={"claimed_by": new.linked_to, "preferences": None})


def would_misplace_sends(new: Participant) -> bool:
    """Whether sends under this name would outlast a closure, or reach an earlier holder."""
    return new.closure is not None or new.linked_to not in (None, new.claimed_by)


def apply_endings(browsers: Iterable[Browser], newest_first: Iterable[JournalEntry]) -> None:
    """The stack forgets an ended browser long before its journal does."""
    latest: dict[str, JournalEntry] = {}
    for entry in newest_first:
        latest.setdefault(entry.record.id, entry)
    for browser in browsers:
        for position, record in enumerate(browser.records):
            last = latest.get(record.id)
            if last and not last.record.is_live and last.at >= record.last_reconciled_at:
                browser.records[position] = last.record


def within_limits(missing: Iterable[Browser], present: Iterable[Browser]) -> list[Browser]:
    """The most recently seen that fit beside those of the stack."""
    room = {True: MAX_LIVE_BROWSERS, False: MAX_ENDED_BROWSERS}
    for browser in present:
        room[bool(browser.live)] -= 1
    chosen = []
    for browser in sorted(missing, key=lambda each: each.last_seen, reverse=True):
        if room[bool(browser.live)] > 0:
            room[bool(browser.live)] -= 1
            chosen.append(browser)
    return chosen


def _owner(participant: Participant) -> str | None:
    return participant.ref if participant.is_subject else participant.claimed_by


def _finished(closure: Closure, now: datetime) -> Closure:
    erased_at = closure.erased_at or now
    return Closure(at=closure.at, until=closure.until, erased_at=erased_at, known=closure.known)
