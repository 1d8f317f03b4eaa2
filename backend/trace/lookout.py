"""Keeping watch during a run: file events for the records, and a quick look at the first mate."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.screen.composer import read_composer
from backend.core.text import plain
from backend.crew.turns import first_mate_turn
from backend.fleet.endpoints import Panes
from backend.home.meta import Meta
from backend.tmux.capture import capture
from backend.tmux.panes import PaneRef
from backend.trace.atoms import in_flight, logged
from backend.trace.world import Span, World, names_in
from backend.watch.rounds import sighting

LOOK_SECONDS = 0.1
"""A pane gives no file events, and neither does a folder in the instant that it is made."""

_MAX_TURNS = 1000


class Sight(NamedTuple):
    pane: PaneRef | None = None
    gone: str = ""
    """How the first mate has gone, if it has."""
    shown: bool = False
    """It has drawn its composer."""
    resting: bool = False
    dialog: str = ""


class Turn(NamedTuple):
    began: float
    ended: float
    screen: str


class Spawn(NamedTuple):
    began: float
    held: float | None = None


class Lookout:
    def __init__(self, world: World, target: str, harness: str, note: Callable[[str], None]):
        """``note`` is told of each dialog as it opens."""
        self._world, self._note = world, note
        self._meta = Meta({"window": target, "harness": harness})
        self._panes = Panes(world.tmux)
        self._changed, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._watch_files, daemon=True)
        self._looked = -float("inf")
        self._hook_turns = 0
        self._was_busy = False
        self._turn_began: float | None = None
        self.sight = Sight()
        self.turns: deque[Turn] = deque(maxlen=_MAX_TURNS)
        self.spawns: dict[str, Spawn] = {}

    def __enter__(self) -> Lookout:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(1)  # Its native code must not outlive the interpreter.

    def wait(self, seconds: float = LOOK_SECONDS) -> None:
        """Return when something may have changed."""
        self._changed.wait(seconds)
        self._changed.clear()

    def look(self, *, closely: bool = False) -> Sight:
        """Bring the logbook up to date. Unless ``closely``, the pane is seen only now and then."""
        self._note_records()
        if closely or self._world.clock() - self._looked >= LOOK_SECONDS:
            self._looked = self._world.clock()
            with suppress(CockpitError):  # The pane closed just now, which the next look shows.
                self._note_first_mate()
        return self.sight

    def _note_records(self) -> None:
        world, book, now = self._world, self._world.logbook, self._world.clock()
        for name in names_in(world.home.data):
            self.spawns.setdefault(name, Spawn(now))
        for task_id in world.records().keys() - book.task_ids:
            book.task_ids.add(task_id)
            self.spawns[task_id] = self.spawns.get(task_id, Spawn(now))._replace(held=now)
        if book.done_at is None and logged(world, "done"):
            book.done_at = now
        if book.done_at is None and book.dispatched_at is None and in_flight(world):
            book.dispatched_at = now

    def _note_first_mate(self) -> None:
        world, book = self._world, self._world.logbook
        hook_turns, hook_busy = first_mate_turn(world.home)
        endpoint = self._panes.refresh().endpoint(self._meta)
        frame = capture(world.tmux, endpoint.pane) if endpoint.pane else None
        seen = sighting(self._meta, endpoint, frame)
        composer = frame and read_composer(frame.rows, frame.cursor_y, self._meta.harness)
        shown = bool(composer and composer.rows) and not seen.dialog and not endpoint.gone
        at_rest = bool(frame) and not seen.busy and not endpoint.gone
        # Hooks know of a turn that is too short to be seen, and a screen of one that has no hooks.
        if hook_turns != self._hook_turns or (seen.busy and not self._was_busy):
            book.turns_begun += 1
            self._turn_began = self._turn_began or world.clock()
        book.in_turn = not (seen.dialog or (at_rest and not hook_busy))
        self._hook_turns, self._was_busy = hook_turns, seen.busy
        if frame and self._turn_began and not book.in_turn:
            screen = "\n".join(plain(row).rstrip() for row in frame.rows).strip()
            self.turns.append(Turn(self._turn_began, world.clock(), screen))
            self._turn_began = None
        open_rest = bool(book.rests) and book.rests[-1].end is None
        if open_rest and book.in_turn:
            book.rests[-1] = book.rests[-1]._replace(end=world.clock())
        elif not open_rest and not book.in_turn:
            book.rests.append(Span(world.clock()))
        fresh_dialog = seen.dialog and seen.dialog != self.sight.dialog
        # A harness that is started through a shell script is, for a moment, only a shell.
        dead = endpoint.gone and (self.sight.shown or not self._is_running(endpoint.pane))
        ready = shown and at_rest and bool(composer and composer.clear)
        gone = seen.trouble if dead else ""
        self.sight = Sight(endpoint.pane, gone, shown or self.sight.shown, ready, seen.dialog)
        if fresh_dialog:
            self._note(seen.dialog)

    def _is_running(self, ref: PaneRef | None) -> bool:
        return any(pane.ref == ref and not pane.dead for pane in self._panes.all)

    def _watch_files(self) -> None:
        import watchfiles

        remote = self._world.remote
        folders = [self._world.home.root]
        folders += Path(remote.url).glob("refs") if remote and remote.local else ()
        while not self._stopped.is_set():
            with suppress(OSError, RuntimeError):  # With no watches left, the looks do it all.
                for _ in watchfiles.watch(
                    *folders,
                    watch_filter=None,
                    step=5,
                    debounce=10,
                    stop_event=self._stopped,
                    force_polling=False,
                ):
                    self._changed.set()
            self._stopped.wait(LOOK_SECONDS)
