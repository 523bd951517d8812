"""The table's TTL, and work that is waiting in the queues or the table."""

from collections.abc import Iterator
from datetime import timedelta

from pushkeep import aws, clock
from pushkeep.jobs import due
from pushkeep.runtime import concurrently
from pushkeep.settings import settings
from pushkeep_cli.operate import dead_letters, queues
from pushkeep_cli.operate.doctor.result import Result

OVERDUE = timedelta(minutes=10)
BACKLOG = 1000


def check_ttl() -> Iterator[Result]:
    table = settings().table_name
    found = aws.client("dynamodb").describe_time_to_live(TableName=table)["TimeToLiveDescription"]
    if found["TimeToLiveStatus"] in ("ENABLED", "ENABLING") and found["AttributeName"] == "ttl":
        yield Result("ok", "DynamoDB deletes what is past its date.")
    else:
        mend = (
            f"`aws dynamodb update-time-to-live --table-name {table} "
            "--time-to-live-specification Enabled=true,AttributeName=ttl`"
        )
        yield Result("fault", "TTL is off, so personal data outlives its retention.", mend)


def check_queues() -> Iterator[Result]:
    problems = []
    if dead := queues.depth(dead_letters.queue_url()).waiting:
        mend = "Find `Job failed` in the logs, mend its cause, then run `pushkeep redrive`."
        problems.append(Result("fault", f"{dead} message(s) in the dead-letter queue.", mend))
    if (waiting := queues.depth(settings().delivery_queue_url).waiting) > BACKLOG:
        mend = "See the `concurrency` check. If it is sound, look for errors of Deliver."
        problems.append(Result("warning", f"{waiting} single sends are waiting.", mend))
    limit = clock.now() - OVERDUE
    if any(concurrently(lambda shard: next(due.entries(shard, limit), None), due.shards())):
        mend = (
            "Check that the Sweep function's schedule is on, and look for its errors in the logs."
        )
        late = f"Work has been due for over {OVERDUE.seconds // 60} minutes."
        problems.append(Result("fault", late, mend))
    yield from problems or [Result("ok", "No dead letters, no backlog, nothing overdue.")]
