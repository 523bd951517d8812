"""Delivers single sends."""

from typing import Any

from pushkeep import startup
from pushkeep.catalog.loading import get_catalog
from pushkeep.delivery.pipeline import deliver
from pushkeep.jobs.models import Task
from pushkeep.jobs.time_limit import LambdaContext
from pushkeep.jobs.worker import run_batch
from pushkeep.keys.click import click_secrets
from pushkeep.keys.delivery import check_key_pairs

startup.check([get_catalog, click_secrets, check_key_pairs])


def handler(event: dict[str, Any], context: LambdaContext) -> object:
    return run_batch(event, context, {Task.DELIVER: deliver})
