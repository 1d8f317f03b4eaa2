"""Running the backend off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future

from textual.message import Message
from textual.message_pump import MessagePump

from backend.core.errors import CockpitError
from backend.core.files import explained


class Failed(Message):
    """Work in the background ended in an error that the captain should read."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.cause = explained(error)


def in_background[Result](
    owner: MessagePump, work: Callable[[], Result], then: Callable[[Result], object] | None = None
) -> None:
    """Run ``work`` in a thread, then ``then`` on the owner's queue.

    Textual's own workers are waited for at exit, so a stuck tmux would keep the app from quitting.
    """

    def run() -> None:
        try:
            result = work()
        except Exception as error:
            report(owner, error)
        else:
            if then:
                owner.call_later(then, result)

    threading.Thread(target=run, name="background", daemon=True).start()


async def off_loop[Result](work: Callable[[], Result]) -> Result:
    """Wait for short work. The screen stays live, and later keys wait their turn."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, name="background", daemon=True).start()
    return await asyncio.wrap_future(future)


def report(owner: MessagePump, error: Exception) -> None:
    """Pass on an error from any thread: a failure for the captain to read, or else our own bug."""
    if isinstance(error, CockpitError | OSError):
        owner.post_message(Failed(error))
    else:
        owner.call_later(reraise, error)


def reraise(error: BaseException) -> None:
    """Raise another thread's bug where the app will report it."""
    raise error
