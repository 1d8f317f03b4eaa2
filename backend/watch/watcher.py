"""The watcher: one for each home, driven by file events.

Status lines are handled on the main thread. Every slower duty has a thread of its own, so that
a stuck tmux server, check or poller never delays a wake.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from backend.core.files import list_names, write_atomically
from backend.core.processes import identity
from backend.core.text import one_line
from backend.crew.own import Refused
from backend.home import ledger
from backend.home.locks import holder, locked, release, try_lock
from backend.home.paths import TASK_ID, Home
from backend.home.supervision import beacon, watch_lock, watcher_pid
from backend.home.wakes import queue_path
from backend.tmux.runner import Tmux
from backend.watch.checks import Checks
from backend.watch.children import end_all
from backend.watch.events import Events
from backend.watch.queue import queue_wake
from backend.watch.rounds import Rounds, heartbeat
from backend.watch.rouse import Rouser
from backend.watch.signals import signal_new_lines
from backend.watch.timing import Timing

_BEAT_SECONDS = 5
_ROUSE_SECONDS = 0.5
_EVENTS_SECONDS = 0.5


class Poller(NamedTuple):
    """Something more for the watcher to do. It raises its wakes with ``queue_wake``."""

    name: str
    seconds: float
    poll: Callable[[Home], object]


class Watcher:
    def __init__(
        self, home: Home, tmux: Tmux, timing: Timing, pollers: Sequence[Poller] = ()
    ) -> None:
        self._home, self._tmux, self._timing, self._pollers = home, tmux, timing, pollers
        self._stopped = threading.Event()
        self._troubles: dict[str, str] = {}

    def run(self) -> None:
        """Watch until ``stop``, or until the home is removed."""
        home, timing = self._home, self._timing
        events = Events(home, timing.repeat)
        with _holding_the_watch(home):
            try:
                nudge = self._duty(
                    "rousing", _ROUSE_SECONDS, Rouser(home, self._tmux, timing.repeat)
                )
                self._duty("rounds", timing.rounds, Rounds(home, self._tmux, timing))
                self._duty("heartbeat", timing.rounds, heartbeat(home, timing.heartbeat))
                self._duty("checks", min(timing.rounds, timing.check), Checks(home, timing))
                self._duty("events", min(timing.rounds, _EVENTS_SECONDS), events)
                for poller in self._pollers:
                    self._duty(poller.name, poller.seconds, partial(poller.poll, home))
                self._follow_logs(nudge)
            finally:
                self.stop()
                end_all()
                events.close()

    def stop(self) -> None:
        self._stopped.set()

    def _follow_logs(self, nudge: threading.Event) -> None:
        home, swept, beaten = self._home, -float("inf"), time.monotonic()
        for names in self._changes():
            if not home.own or not home.state.is_dir():
                return
            if time.monotonic() - swept >= self._timing.rounds:
                names, swept = {*names, *list_names(home.state)}, time.monotonic()
            for task_id in (name[:-7] for name in names if name.endswith(".status")):
                if TASK_ID.fullmatch(task_id):
                    self._attempt(f"the log of {task_id}", partial(self._read_log, task_id))
            if queue_path(home).name in names:
                nudge.set()
            if time.monotonic() - beaten >= _BEAT_SECONDS:
                self._attempt("the beacon", beacon(home).touch)
                beaten = time.monotonic()

    def _read_log(self, task_id: str) -> None:
        signal_new_lines(self._home, task_id)
        ledger.capture(self._home, task_id)  # It may have been turned on since the last line.

    def _changes(self) -> Iterator[set[str]]:
        """Yield the names that changed in ``state/``, and none now and then, for the sweep."""
        import watchfiles

        yield set()
        # With no watches left on the system, or a mount that has no events, the sweep does it all.
        with suppress(OSError, RuntimeError):
            for changes in watchfiles.watch(
                self._home.state,
                watch_filter=None,
                recursive=False,
                step=10,
                debounce=20,
                stop_event=self._stopped,
                rust_timeout=int(min(self._timing.rounds, _BEAT_SECONDS) * 1000),
                yield_on_timeout=True,
                force_polling=False,
            ):
                yield {os.path.basename(path) for _, path in changes}
        while not self._stopped.wait(min(self._timing.rounds, _BEAT_SECONDS)):
            yield set()

    def _duty(self, name: str, seconds: float, work: Callable[[], object]) -> threading.Event:
        """Do something every so often, and at once when the returned event is set."""
        now = threading.Event()

        def repeat() -> None:
            while not self._stopped.is_set():
                now.clear()
                self._attempt(name, work)
                now.wait(seconds)

        threading.Thread(target=repeat, name=name, daemon=True).start()
        return now

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        """One failure must neither end the watch nor go unseen. One that lasts is a wake, once."""
        try:
            work()
            self._troubles.pop(name, None)
        except Exception as error:
            trouble = one_line(f"the watcher's work on {name} failed: {error}")
            before = self._troubles.get(name)
            self._troubles[name] = "seen once" if before is None else "reported"
            with suppress(Exception):  # The disk may be full, or the terminal gone.
                if before == "seen once":
                    queue_wake(self._home, "check", f"watcher:{name}", trouble)
                elif before is None:
                    print(time.strftime("%H:%M:%S"), trouble, flush=True)


@contextmanager
def _holding_the_watch(home: Home) -> Iterator[None]:
    lock = watch_lock(home)
    with locked(home.state / ".watch.lock.start"):
        # After a restart of the machine, a dead watcher's process id may be anybody's.
        if lock.is_symlink() and not watcher_pid(home):
            release(lock, lock.readlink())
        owner = try_lock(lock)
        if owner is None:
            raise Refused(f"a watcher is already running in this home, as process {holder(lock)}")
        beacon(home).touch()
        for name, value in (("fm-home", home.root), ("pid-identity", identity(os.getpid()))):
            write_atomically(owner / name, f"{value}\n", durable=False)
    try:
        yield
    finally:
        release(lock, owner)
