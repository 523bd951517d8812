"""The commands that walk everyone go on past an item that they cannot read."""

import json

from tests.identity.reassigned_alias import store_a_damaged_member

from pushkeep.table.items import encode


def test_export_and_the_count_of_records_pass_over_damaged_items(stack, pushkeep, tmp_path, ada):
    ada.subscribe()
    damaged = [
        store_a_damaged_member(stack, "no user id"),
        store_a_damaged_member(stack, "bad cap", user_id="bad cap", cap="full"),
        store_a_damaged_member(stack, "bad browser", user_id="bad browser"),
    ]
    browser = {"pk": f"p#{damaged[-1]}", "sk": "state#browser#1"}
    stack.client("dynamodb").put_item(TableName=stack.table_name, Item=encode(browser))
    warnings = {f"Passed over a damaged item in p#{ref}." for ref in damaged}

    path = tmp_path / "all.json"
    assert set(pushkeep("export", path, status=1).err.splitlines()) == warnings
    assert [row["user_id"] for row in json.loads(path.read_text())] == [ada.subject]
    assert set(pushkeep("keys", "list").err.splitlines()) == warnings
    pushkeep("keys", "rotate")
    assert "3 participant(s) could not be read" in pushkeep("keys", "retire", "v1", status=1).err
