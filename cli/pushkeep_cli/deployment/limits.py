"""The settings that are properties of a resource, where the others are environment variables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Worker:
    """A function's SQS event in template.yaml."""

    function: str
    event: str


# SQS cannot hold a worker to fewer.
MIN_CONCURRENCY = 2
MAX_CONCURRENCY = 1000

CONCURRENCY = {
    "SEND_CONCURRENCY": Worker("Deliver", "Jobs"),
    "BROADCAST_CONCURRENCY": Worker("DeliverBulk", "Jobs"),
    "BROADCAST_RETRY_CONCURRENCY": Worker("DeliverBulk", "Retries"),
    "BROADCAST_MAIL_CONCURRENCY": Worker("DeliverBulk", "Paced"),
    "MAINTENANCE_CONCURRENCY": Worker("DoChores", "Jobs"),
}

# A bound against typing errors: an account starts with 10,000 requests a second.
MAX_THROTTLE = 1_000_000

# Each is a field of the API's DefaultRouteSettings.
THROTTLE = {
    "API_RATE_LIMIT": "ThrottlingRateLimit",
    "API_BURST_LIMIT": "ThrottlingBurstLimit",
}
