"""Changes to moto's internals, which is why its version is pinned.

Unpatched, moto copies the whole table for each action of a transaction and sorts the whole table
for each query, so a table of a few thousand items takes seconds per request.
"""

import base64
import copy
import functools
import json
import threading
from datetime import datetime
from typing import Any

from moto import backends
from moto.core import responses
from moto.core.utils import method_names_from_class
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.dynamodb.models.table import Table
from moto.dynamodb.responses import DynamoResult
from moto.secretsmanager.models import SecretsManagerBackend
from moto.sqs import models as sqs_models

from pushkeep_cli.local.clock import Clock

_transact = DynamoDBBackend.transact_write_items
_query = Table.query
_move_stage = SecretsManagerBackend.update_secret_version_stage
_service_names = list(backends.list_of_moto_modules())
_method_names = functools.cache(method_names_from_class)


def _transact_restoring_touched_items(
    backend: DynamoDBBackend, transact_items: list[dict[str, Any]]
) -> None:
    before = []
    for action in transact_items:
        for request in action.values():
            table: Any = backend.get_table(request["TableName"])
            key = request.get("Key") or request["Item"]
            partition = table.items[DynamoType(key[table.hash_key_attr])]
            sort_key = DynamoType(key[table.range_key_attr])
            before.append((partition, sort_key, copy.deepcopy(partition.get(sort_key))))
    try:
        _transact(backend, transact_items)
    except Exception:
        for partition, sort_key, item in before:
            partition.pop(sort_key, None)
            if item is not None:
                partition[sort_key] = item
        raise


def _query_one_partition(table: Any, hash_key: DynamoType, *args: Any, **options: Any) -> Any:
    def candidates() -> list[Item]:
        name, wanted = options["hash_key_conditions"][0]
        if name == table.hash_key_attr:
            return list(table.items.get(hash_key, {}).values())
        return [
            item
            for partition in table.items.values()
            for item in partition.values()
            if name in item.attrs and item.attrs[name].value == wanted.value
        ]

    table.all_items = candidates
    try:
        return _query(table, hash_key, *args, **options)
    finally:
        del table.all_items


def _answer_as_json(answer: DynamoResult, _context: object) -> tuple[int, dict[str, str], str]:
    """The result has DynamoDB's shape already. moto's serialiser takes longer than the call."""

    def encode(value: bytes | datetime) -> str | float:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else value.timestamp()

    headers = {"Content-Type": "application/x-amz-json-1.0"}
    return 200, headers, json.dumps(answer.result, default=encode)


def _move_stage_and_default(backend: Any, secret_id: str, **move: str) -> tuple[str, str]:
    """moto moves the label AWSCURRENT, but goes on serving the version that had it."""
    answer = _move_stage(backend, secret_id, **move)
    if move["version_stage"] == "AWSCURRENT":
        backend.secrets[secret_id].default_version_id = move["move_to_version_id"]
    return answer


def apply(clock: Clock, lock: threading.Condition) -> None:
    table: Any = Table
    backend: Any = DynamoDBBackend
    table.__deepcopy__ = lambda self, memo: self
    table.query = _query_one_partition
    backend.transact_write_items = _transact_restoring_touched_items
    result: Any = DynamoResult
    result.execute_result = _answer_as_json
    # Each request would otherwise list moto's folder, and inspect the class that handles it.
    backends.list_of_moto_modules = lambda: _service_names
    handlers: Any = responses
    handlers.method_names_from_class = _method_names
    secrets: Any = SecretsManagerBackend
    secrets.update_secret_version_stage = _move_stage_and_default

    sqs: Any = sqs_models
    sqs.unix_time_millis = lambda: clock.now() * 1000
    # moto would judge this by the wall clock, and leave an old message blocking its queue.
    sqs.SQSBackend.is_message_valid_based_on_retention_period = lambda *_: True
    # A long poll from the AWS CLI must not hold everybody else up.
    sqs.Queue.wait_for_messages = lambda queue, timeout: lock.wait(0.1)
