"""An SES account that enforces its rate and its daily quota, on the stack's clock."""

import threading

from botocore.exceptions import ClientError
from tests.support.aws_calls import ALWAYS


class LimitedSes:
    """The rate is a token bucket that holds one second's mail."""

    def __init__(self, stack, per_second=14, per_day=50_000):
        self.per_second = per_second
        self.per_day = per_day
        self.sent_at = []
        self.refusals = 0
        self._stack = stack
        self._lock = threading.Lock()
        self._capacity = self._tokens = max(1, per_second)
        self._filled_at = stack.clock.now()
        stack.calls.intercept("GetAccount", run=self._get_account, times=ALWAYS)
        stack.calls.intercept("SendEmail", run=self._send, times=ALWAYS)

    @property
    def _sent_in_a_day(self):
        since = self._stack.clock.now() - 86_400
        return sum(moment > since for moment in self.sent_at)

    def _get_account(self, call, proceed):
        limits = {"MaxSendRate": self.per_second, "Max24HourSend": self.per_day}
        return proceed() | {"SendQuota": limits | {"SentLast24Hours": self._sent_in_a_day}}

    def _send(self, call, proceed):
        with self._lock:
            now = self._stack.clock.now()
            gained = (now - self._filled_at) * self.per_second
            self._tokens = min(self._capacity, self._tokens + gained)
            self._filled_at = now
            if self._sent_in_a_day >= self.per_day:
                self._refuse("Daily message quota exceeded.")
            if self._tokens < 1:
                self._refuse("Maximum sending rate exceeded.")
            self._tokens -= 1
            self.sent_at.append(now)
        return proceed()

    def _refuse(self, message):
        self.refusals += 1
        error = {"Code": "TooManyRequestsException", "Message": message}
        raise ClientError(
            {"Error": error, "ResponseMetadata": {"HTTPStatusCode": 429}}, "SendEmail"
        )
