"""The durable outbox, shared by the app and the commands.

Only ``deliver`` takes firstmate's locks in the calling process. The app uses everything else.
"""

import os
import time
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.core.files import read_text
from backend.home.meta import read_meta
from backend.home.paths import Home
from backend.send import errands, journal, report
from backend.send.clerk import clerk_lock, has_work, hurry_flag
from backend.send.orders import NOTE, Order
from backend.send.receipt import NOT_SENT, SENDING, UNCONFIRMED
from backend.send.turns import open_lock, take, turn
from backend.tmux.runner import Tmux


class Outbox:
    def __init__(self, home: Home, tmux: Tmux) -> None:
        self.home, self.tmux = home, tmux

    def submit(self, *orders: Order) -> tuple[Order, ...]:
        """Store orders and hand them to a courier. They come back with ids, as ``sending``."""
        opened: list[tuple[Order, int]] = []
        try:
            for order in orders:
                opened.append(journal.open_order(self.home, order))
        except CockpitError, OSError:
            for order, fd in opened:  # All or none, so that the caller may simply try again.
                journal.remove_order(self.home, order.id)
                os.close(fd)
            raise
        pairs = [f"{order.id}:{fd}" for order, fd in opened]
        fds = [fd for _, fd in opened]
        errands.start_errand(self.home, self.tmux, errands.CARRY, *pairs, fds=fds)
        with suppress(CockpitError, OSError):  # They are on their way: an error would be a lie.
            self.resume()
        return tuple(order for order, _ in opened)

    def deliver(self, order: Order) -> Order:
        """Carry out an order in this process, and return it with its receipt."""
        from backend.send.courier import carry

        order, fd = journal.open_order(self.home, order)
        with suppress(CockpitError, OSError):  # The next sender starts a clerk, if we cannot.
            self.resume()
        return carry(self.home, self.tmux, order, fd)

    def orders(self) -> tuple[Order, ...]:
        """Return the captain's orders, oldest first."""
        stored = journal.all_orders(self.home)
        return tuple(self._truthful(order) for order in stored if not order.agent)

    def get(self, order_id: str) -> Order | None:
        order = journal.load_order(self.home, order_id)
        return order and self._truthful(order)

    def send_again(self, order_id: str) -> Order:
        """Submit a kept order anew, in place of the old one."""
        with turn(self.home.private / "outbox" / "again", 10, "it is already being sent again"):
            order = self.get(order_id)
            if order is None or not can_send_again(order):
                raise CockpitError("it may have arrived already, so it is not sent again")
            (fresh,) = self.submit(order.as_asked()._replace(replaces=order_id))
            with suppress(CockpitError, OSError):  # Its courier does the same.
                self.discard(order_id)
        return fresh

    def discard(self, order_id: str) -> None:
        if not (order := self.get(order_id)):
            return
        if order.receipt.state == SENDING:
            raise CockpitError("it is still being sent")
        self._wait_for_books(order_id)
        journal.remove_order(self.home, order_id)

    def typed_directly(self, task_id: str) -> None:
        """Have the first mate told that the captain typed to a worker. Call it once a visit."""
        report.add_visit(self.home, task_id)
        self.resume()

    def escape_typed(self, task_id: str) -> None:
        """Keep a Claude worker that the captain interrupted by hand from showing as working."""
        meta = read_meta(self.home, task_id)
        record = read_text(self.home.task_file(task_id, "busy-state")) or ""
        if meta and meta.harness.startswith("claude") and " state=busy " in record:
            errands.start_errand(self.home, self.tmux, errands.ESCAPE, task_id, record)

    def resume(self) -> None:
        """Make sure that whatever is unfinished has a clerk. It starts nothing otherwise."""
        if not has_work(self.home):
            return
        fd = open_lock(clerk_lock(self.home))
        if take(fd):
            errands.start_errand(self.home, self.tmux, errands.CLERK, str(fd), fds=[fd])
        else:
            os.close(fd)

    def flush(self) -> None:
        """Have the first mate told now. It returns at once, so call it on quitting."""
        if has_work(self.home):
            hurry_flag(self.home).touch(mode=0o600)
            self.resume()

    def _truthful(self, order: Order) -> Order:
        if order.receipt.state != SENDING or journal.has_sender(self.home, order.id):
            return order
        # Its sender may have finished since the order was read.
        order = journal.load_order(self.home, order.id) or order
        return order._replace(receipt=journal.cut_short(order))

    def _wait_for_books(self, order_id: str) -> None:
        """The clerk needs a dead sender's order to tidy up after it."""
        self.resume()
        deadline = time.monotonic() + 5
        while order_id in journal.live_ids(self.home) and time.monotonic() < deadline:
            time.sleep(0.01)


def can_send_again(order: Order) -> bool:
    """Whether a second try cannot double it. A note's request id sees to that."""
    state = order.receipt.state
    return state == NOT_SENT or (order.kind == NOTE and state == UNCONFIRMED)
