"""What a channel does for delivery: find targets, prepare, send, and learn from the answers."""

from collections.abc import Sequence
from typing import Any, Protocol

from pushkeep.channels.answers import Answer
from pushkeep.channels.attempts import Attempt
from pushkeep.channels.targets import Reach, Recipient, Target
from pushkeep.notifications.models import Notification


class Channel(Protocol):
    name: str  # in the delivery log
    collapses: bool  # whether a newer notification with the same collapse key replaces an older

    def find_targets(self, notification: Notification, recipient: Recipient) -> Reach:
        """Where the person can be reached now. Asked again before each retry."""

    def prepare(self, notification: Notification, recipient: Recipient, target: Target) -> Any:
        """The request that `send` will make, or an Answer if none can be made.

        Whatever can fail on our side should fail here, while nothing has been sent.
        """

    def send(self, attempts: Sequence[Attempt[Any]]) -> None:
        """Make the requests, and finish each attempt as soon as its answer comes."""

    def note_answers(self, recipient: Recipient, answers: Sequence[tuple[Target, Answer]]) -> None:
        """Store what the answers say about the targets themselves, such as that one is gone."""
