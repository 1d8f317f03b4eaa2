"""Running the backend off the event loop."""

import threading
from collections.abc import Callable
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from backend.core.errors import CockpitError

Result = TypeVar("Result")


class Failed(Message):
    """Work in the background ended in an error that the captain should read."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


def in_background(
    owner: MessagePump, work: Callable[[], Result], then: Callable[[Result], object] | None = None
) -> None:
    """Run ``work`` in a thread, then ``then`` on the owner's queue.

    Textual's own workers are waited for at exit, so a stuck tmux would keep the app from quitting.
    """

    def run() -> None:
        try:
            result = work()
        except (CockpitError, OSError) as error:
            owner.post_message(Failed(error))
        except Exception as error:
            owner.call_later(reraise, error)
        else:
            if then:
                owner.call_later(then, result)

    threading.Thread(target=run, name="background", daemon=True).start()


def reraise(error: BaseException) -> None:
    """Raise another thread's bug where the app will report it."""
    raise error
