"""Delivers single sends."""

from typing import Any

from pushkeep import startup
from pushkeep.catalog.loading import get_catalog
from pushkeep.delivery.attempt import deliver
from pushkeep.jobs.models import Task
from pushkeep.jobs.worker import run_batch
from pushkeep.keys.click import click_secrets
from pushkeep.keys.delivery import check_key_pairs

startup.check([get_catalog, click_secrets, check_key_pairs])


def handler(event: dict[str, Any], context: object) -> object:
    return run_batch(event, {Task.DELIVER: deliver})
