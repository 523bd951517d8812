"""Delivers single sends."""

from functools import partial
from typing import Any

from pushkeep import startup
from pushkeep.broadcasts.cancellation import is_cancelled
from pushkeep.catalog.loading import get_catalog
from pushkeep.delivery.pipeline import deliver
from pushkeep.jobs.models import Task
from pushkeep.jobs.time_limit import LambdaContext
from pushkeep.jobs.worker import Tasks, run_batch
from pushkeep.keys.click import click_secrets
from pushkeep.keys.delivery import check_key_pairs

startup.check([get_catalog, click_secrets, check_key_pairs])

# A broadcast can join a batch that a send has started.
TASKS: Tasks = {Task.DELIVER: partial(deliver, is_cancelled=is_cancelled)}


def handler(event: dict[str, Any], context: LambdaContext) -> object:
    return run_batch(event, context, TASKS)
