"""The captain's outbox and drafts, kept by one thread so that no key waits for a disk."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from backend.core.errors import CockpitError
from backend.home.paths import Home

if TYPE_CHECKING:
    from backend.send.orders import Order
    from backend.send.outbox import Outbox
    from cockpit.options import Options

_SENDING_SECONDS = 0.025
_RESTING_SECONDS = 2.0
_CLOSING_SECONDS = 5.0


class Correspondence:
    """Jobs run in the order given. The send pipeline is loaded in the thread, after launch."""

    def __init__(
        self,
        home: Home,
        options: Options,
        on_news: Callable[[tuple[Order, ...]], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self._home, self._tmux, self._read_only = home, options.tmux, options.read_only
        self._on_news, self._on_error = on_news, on_error
        self._jobs: queue.SimpleQueue[Callable[[Outbox], object] | None] = queue.SimpleQueue()
        self._drafts: dict[str, str | None] = {}
        self._failed = False
        self._thread = threading.Thread(target=self._run, name="correspondence", daemon=True)

    def start(self) -> None:
        if not self._read_only:
            self.give(lambda outbox: outbox.resume())
        if self._thread.ident is None:
            self._thread.start()

    def give(self, job: Callable[[Outbox], object]) -> None:
        self._jobs.put(job)

    def send(self, *orders: Order) -> None:
        self.give(lambda outbox: outbox.submit(*orders))

    def note_input(self, agent: str, first_of_visit: bool, escape: bool) -> None:
        """Keep the books of typing to a worker. What was typed never comes here."""
        if first_of_visit:
            self.give(lambda outbox: outbox.typed_directly(agent))
        if escape:
            self.give(lambda outbox: outbox.escape_typed(agent))

    def draft(self, name: str) -> str:
        from backend.send.drafts import load_draft

        text = self._drafts.get(name)
        return load_draft(self._home, name) if text is None else text

    def keep_draft(self, name: str, text: str) -> None:
        if (before := self._drafts.get(name)) != text and not self._read_only:
            self._drafts[name] = text
            self.give(partial(self._save_draft, name, text, before))

    def retire_draft(self, name: str, text: str) -> None:
        """Move a draft to the history, once the jobs before this one have stored its text."""
        from backend.send.drafts import add_to_history

        if text.strip() and not self._read_only:
            self.give(lambda _: add_to_history(self._home, text))
        self.keep_draft(name, "")

    def history(self) -> list[str]:
        from backend.send.drafts import load_history

        return load_history(self._home)

    def close(self) -> None:
        """Finish every job, and have the first mate told what was done."""
        if self._thread.ident is None and not self._jobs.empty():
            self._thread.start()
        if self._thread.is_alive():
            if not self._read_only:
                self.give(lambda outbox: outbox.flush())
            self._jobs.put(None)
            self._thread.join(_CLOSING_SECONDS)

    def _save_draft(self, name: str, text: str, before: str | None, _: object) -> None:
        from backend.send.drafts import save_draft

        if not text and self._failed:  # What was sent may be stored nowhere else.
            if self._drafts.get(name) == "":
                self._drafts[name] = before
        elif self._drafts.get(name) in (text, ""):  # Otherwise a newer text is already waiting.
            save_draft(self._home, name, text)
            self._failed = False

    def _run(self) -> None:
        from backend.send.outbox import Outbox
        from backend.send.receipt import SENDING

        outbox = Outbox(self._home, self._tmux)
        known: tuple[Order, ...] = ()
        job: Callable[[Outbox], object] | None = bool
        while job:
            try:
                job(outbox)
            except Exception as error:
                self._failed = True
                self._on_error(error)
            if self._jobs.empty():
                with suppress(CockpitError, OSError):  # The next job that needs it will say so.
                    if (latest := outbox.orders()) != known:
                        self._on_news(known := latest)
            sending = any(order.receipt.state == SENDING for order in known)
            try:
                job = self._jobs.get(timeout=_SENDING_SECONDS if sending else _RESTING_SECONDS)
            except queue.Empty:
                job = bool
