"""How full a queue is, by SQS's approximate counts."""

from typing import NamedTuple

from pushkeep import aws


class Depth(NamedTuple):
    waiting: int
    taken: int  # by a worker that has not finished


def depth(url: str) -> Depth:
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    answer = aws.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=names)
    return Depth(*(int(answer["Attributes"][name]) for name in names))
