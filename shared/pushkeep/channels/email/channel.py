"""Email behind the protocol of channels."""

from collections.abc import Sequence

from pushkeep.catalog.loading import get_catalog
from pushkeep.channels.answers import Answer
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.email import emails, pacing, ses
from pushkeep.channels.email.eligibility import obstacle
from pushkeep.channels.email.emails import Email
from pushkeep.channels.preview import preview
from pushkeep.channels.targets import Reach, Recipient, Target
from pushkeep.notifications.log import Reason
from pushkeep.notifications.models import Notification
from pushkeep.runtime import concurrently


class EmailChannel:
    name = "email"
    collapses = False

    def find_targets(self, notification: Notification, recipient: Recipient) -> Reach:
        match obstacle(recipient.preferences):
            case None:
                return Reach([Target("email", recipient.preferences.email)])
            case Reason.EMAIL_OFF:
                return Reach(reason_if_lost=Reason.EMAIL_OFF)
            case reason:
                return Reach(reason_if_empty=reason, reason_if_lost=reason)

    def prepare(self, notification: Notification, recipient: Recipient, target: Target) -> Email:
        shown = preview(notification, recipient.language, get_catalog())
        return emails.notification(recipient.ref, recipient.preferences, shown, notification.kind)

    def send(self, attempts: Sequence[Attempt[Email]]) -> None:
        concurrently(_send, pacing.admit(attempts))

    def note_answers(self, recipient: Recipient, answers: Sequence[tuple[Target, Answer]]) -> None:
        """SES judges an address later, in the events that feedback.py takes."""


def _send(attempt: Attempt[Email]) -> None:
    if attempt.start("ses", ses.TIMEOUT_SECONDS):
        attempt.finish(ses.send(attempt.request, waiting_since=attempt.notification.created_at))
