"""Takes SES's bounce and complaint events from their SNS topic."""

import json
from typing import Any

from aws_lambda_powertools.utilities.data_classes import SNSEvent

from pushkeep import startup
from pushkeep.channels.email import feedback

startup.check([])


def handler(event: dict[str, Any], context: object) -> None:
    for record in SNSEvent(event).records:
        # When a destination is set up, SES tests it with a line of plain text.
        if record.sns.message.startswith("{"):
            feedback.record(json.loads(record.sns.message))
