"""An alias with imported records that changes hands, and participant items that are damaged."""

from tests.account.traces import import_under
from tests.support.callers import ok

from pushkeep.participants import store
from pushkeep.table.items import encode

ALIAS = "sam"


def close_the_second_holder(stack):
    """Imports two records under ALIAS, for 30 and 90 days. Gives its first holder."""
    import_under(stack, ALIAS, purpose="order-status")
    import_under(stack, ALIAS)
    first = stack.participant(alias=ALIAS)
    first.prefer()
    second = stack.participant(alias=ALIAS)
    second.prefer()
    ok(second.delete("/account"))
    return first


def expire_a_record_after_the_closure_lapses(stack):
    """Gives the alias's first holder, who is the only member of the audience."""
    first = close_the_second_holder(stack)
    stack.skip(days=30, minutes=1)
    stack.sweep()
    stack.drain()
    return first


def store_a_damaged_member(stack, name="damaged", shard=0, **attributes):
    """By default, what the first release wrote after those steps: a member with no user_id."""
    ref = store.ref_for(name)
    item = {"v": 1, "revision": "0" * 12, "audience": str(shard), "communities": [], **attributes}
    stack.client("dynamodb").put_item(
        TableName=stack.table_name, Item=encode(item | store.key(ref)._asdict())
    )
    return ref
