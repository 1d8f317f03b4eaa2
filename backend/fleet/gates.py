"""Asking no-mistakes about each ship, off to the side, because it can take seconds to answer."""

import shutil
import threading
import time
from collections.abc import Mapping

from backend.home.gates import TOOL, Gate, read_gate

_REFRESH_SECONDS = 30.0
_AT_ONCE = 4


class Gates:
    def __init__(self) -> None:
        self.known: dict[str, Gate | None] = {}
        """By worktree."""
        self._asked: dict[str, tuple[object, float]] = {}
        self._installed = shutil.which(TOOL) is not None
        self._threads: list[threading.Thread] = []

    def refresh(self, worktrees: Mapping[str, object]) -> None:
        """Start asking about those that are due, or whose version, any value, has changed."""
        if not self._installed or any(thread.is_alive() for thread in self._threads):
            return
        now = time.monotonic()
        self.known = {path: gate for path, gate in self.known.items() if path in worktrees}
        self._asked = {
            path: (version, at)
            for path, (version, at) in self._asked.items()
            if path in worktrees and worktrees[path] == version and now - at < _REFRESH_SECONDS
        }
        due = [path for path in worktrees if path not in self._asked]
        self._asked.update({path: (worktrees[path], now) for path in due})
        self._threads = [
            threading.Thread(target=self._ask, args=[due[n::_AT_ONCE]], daemon=True)
            for n in range(min(_AT_ONCE, len(due)))
        ]
        for thread in self._threads:
            thread.start()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def _ask(self, worktrees: list[str]) -> None:
        for worktree in worktrees:
            self.known[worktree] = read_gate(worktree)
