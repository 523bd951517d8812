"""Does the background work that needs no private key."""

from typing import Any

from pushkeep import startup
from pushkeep.account import closure
from pushkeep.broadcasts.fan_out import fan_out
from pushkeep.broadcasts.retraction import reopen_pages
from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.email import confirmation
from pushkeep.delivery.replan import replan
from pushkeep.guests.expiry import erase_if_over
from pushkeep.jobs.models import Task
from pushkeep.jobs.time_limit import LambdaContext
from pushkeep.jobs.worker import Tasks, run_batch
from pushkeep.subscriptions.store import expire

startup.check([get_catalog])

TASKS: Tasks = {
    Task.EXPIRE: expire,
    Task.ERASE: closure.resume,
    Task.END_GUEST: erase_if_over,
    Task.FAN_OUT: fan_out,
    Task.CONFIRM_EMAIL: confirmation.send,
    Task.REPLAN: replan,
    Task.RETRACT: reopen_pages,
}


def handler(event: dict[str, Any], context: LambdaContext) -> object:
    return run_batch(event, context, TASKS)
