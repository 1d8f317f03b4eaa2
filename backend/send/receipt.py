"""What became of something that was sent."""

from typing import NamedTuple

SENDING = "sending"
DELIVERED = "delivered"
UNCONFIRMED = "unconfirmed"
"""It may have arrived, so it is never sent again unasked."""
NOT_SENT = "not sent"
"""Nothing reached the recipient."""
READ = "read"
ANSWERED = "answered"


class Receipt(NamedTuple):
    state: str
    reason: str = ""

    @property
    def delivered(self) -> bool:
        return self.state in (DELIVERED, READ, ANSWERED)

    @property
    def exit_code(self) -> int:
        return 0 if self.delivered else 1 if self.state == NOT_SENT else 3

    def __str__(self) -> str:
        return f"{self.state}: {self.reason}" if self.reason else self.state
