"""What must hold before anything is written. A table says neither whose keys it is under nor when
it was last used, so both are read from its items. Each check stops at its first proof."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta

from cryptography.exceptions import InvalidTag

from pushkeep import clock
from pushkeep.keys.delivery import delivery_keys
from pushkeep.notifications import store as notifications
from pushkeep.participants import store as participants
from pushkeep.participants.store import DAMAGE
from pushkeep.settings import settings
from pushkeep.subscriptions import journal, routes
from pushkeep.subscriptions.models import Browser
from pushkeep.table.items import Item, ref_of
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.recovery import tables
from pushkeep_cli.operate.recovery.kinds import Kind, kind_of
from pushkeep_cli.operate.recovery.tables import Table

# One failure may be a damaged item. This many, with no success, are the wrong key.
_ENOUGH_FAILURES = 20


def check_keys(source: Table, whose: str, advice: str) -> None:
    if not _is_under_hash_key(source):
        raise CommandError(
            f"{source.name} was written under another hash key than {whose}. {advice}"
        )
    if not _routes_open(source):
        raise CommandError(f"{source.name} was sealed with another key than {whose}. {advice}")


def check_closures_are_known(source: Table, own: Table) -> None:
    """Every closure must have its marker either in the source or in the stack."""
    days = settings().closure_days
    remembered = clock.now() - timedelta(days=days)
    # A table that was in use itself, as items younger than it show, has the markers from before
    # this stack. A copy lacks those that followed its restore point.
    witnessed = own.created_at if source.restored_to else min(own.created_at, source.created_at)
    needed = max(remembered, witnessed)
    # The copy of another table may be recent, and what it holds much older.
    newest = source.restored_to if source.restored_from == own.arn else _in_use_at(source, needed)
    if newest and newest >= needed:
        return
    age = f"dates from {newest:%Y-%m-%d %H:%M} UTC" if newest else "does not show its age"
    gap = f"remembers closures for {days} days" if needed == remembered else "is newer"
    raise CommandError(
        f"{source.name} {age}, and the stack {gap}, so a restore could revive a closed account. "
        "List those closed since in a file, one user id a line, and give it with --closed. "
        "If there are none, the file holds only the header user_id."
    )


def _is_under_hash_key(source: Table) -> bool:
    named = failures = 0
    with closing(tables.scan(source)) as items:
        for item in items:
            kind = kind_of(item)
            user_id = _user_id(kind, item)
            if user_id is None:
                continue
            if ref_of(item) in (participants.ref_for(user_id), participants.guest_ref(user_id)):
                return True
            named += 1
            # A notification may name its owner by an alias, so it can only prove a match.
            failures += kind is Kind.PARTICIPANT
            if failures == _ENOUGH_FAILURES:
                break
    if not named:
        raise CommandError(f"{source.name} holds no participant and no notification to restore.")
    return False


def _user_id(kind: Kind | None, item: Item) -> str | None:
    with suppress(*DAMAGE):
        if kind is Kind.PARTICIPANT:
            return participants.from_item(ref_of(item), item).user_id
        if kind is Kind.NOTIFICATION:
            return notifications.from_item(item).user_id
    return None


def _routes_open(source: Table) -> bool:
    try:
        opener = delivery_keys().opener
    except ValueError:
        raise CommandError("the DeliveryKeys secret: seal_private_key: is not a key") from None
    failures = 0
    with closing(tables.scan(source)) as items:
        for item in (each for each in items if kind_of(each) is Kind.BROWSER):
            try:
                browser = Browser.model_validate(item)
                if browser.sealed_route:
                    routes.unseal(ref_of(item), browser, opener)
                    return True
            except InvalidTag:
                failures += 1
            except DAMAGE:
                continue
            if failures == _ENOUGH_FAILURES:
                break
    return not failures


def _in_use_at(source: Table, enough: datetime) -> datetime | None:
    """The latest time that its items record as past. It is never newer than the table's data."""
    newest = None
    with closing(tables.scan(source)) as items:
        for moment in (moment for item in items for moment in _past_times(item)):
            newest = max(newest or moment, moment)
            if newest >= enough:
                break
    return newest


def _past_times(item: Item) -> Iterator[datetime]:
    with suppress(*DAMAGE):
        match kind_of(item):
            case Kind.JOURNAL:
                yield from (entry.at for entry in journal.entries_of(item))
            case Kind.BROWSER:
                yield Browser.model_validate(item).last_seen
            case Kind.NOTIFICATION:
                yield from (entry.at for entry in notifications.from_item(item).deliveries)
