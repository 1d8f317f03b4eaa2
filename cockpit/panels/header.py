"""The top row: where we are, how the fleet stands, and whether anybody is watching it."""

from collections.abc import Callable

from backend.core.text import counted
from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.snapshot import Snapshot
from cockpit.paint.canvas import Asked, Canvas
from cockpit.paint.lines import BOLD, Line, badge, joined, on, quoted, span, spread, width_of
from cockpit.paint.sea import seascape
from cockpit.panels.fleet import is_moving
from cockpit.wording import age, short_path

_LONGEST_PLACE = 32
_NARROWEST_SEA, _WIDEST_SEA = 10, 28


class Header(Canvas):
    def __init__(self, clock: Callable[[], float], *, read_only: bool, lead: str) -> None:
        super().__init__()
        self.tick = 0
        self.moving = False
        """Whether any agent is seen to work."""
        self._lead = lead
        self._clock = clock
        self._read_only = read_only
        self._snapshot: Snapshot | None = None
        self._tally: Line = ()
        self._place = ""

    def show(self, snapshot: Snapshot, snoozed: int, waiting_above: int) -> None:
        conditions = [condition_of(task) for task in snapshot.tasks.values()]
        self.moving = any(map(is_moving, (*conditions, first_mate_condition(snapshot.first_mate))))
        working = sum(condition.word == "working" for condition in conditions)
        self._snapshot, self._tally = snapshot, _tally(snapshot, working, snoozed)
        if waiting_above:
            above = span(f"{waiting_above} waiting in the fleet above", "attention", BOLD)
            self._tally = joined([(above,), self._tally])
        self._place = self._place or short_path(snapshot.home.root)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        name: Line = (span(" cockpit", "accent", BOLD), span("  "))
        if self._lead:
            name += (badge(f"{self._lead}'s fleet", "worker"), span("  "))
        if self._snapshot is None:
            return [on(spread(name, (), width), "surface")]
        right = (*joined([*self._modes(self._snapshot), self._watcher(self._snapshot)]), span(" "))
        room = width - width_of((*name, *self._tally, *right)) - 5
        places = (self._place, self._snapshot.home.root.name)
        fitting = (p for p in places if len(p) <= min(room, _LONGEST_PLACE))
        place = next(((quoted(p, "muted"), span("   ")) for p in fitting), ())
        sea = min(room - width_of(place), _WIDEST_SEA)
        if self._snapshot.calm and self.moving and sea >= _NARROWEST_SEA:
            right = (*seascape(sea, self.tick), span("  "), *right)
        return [on(spread((*name, *place, *self._tally), right, width), "surface")]

    def on_click(self) -> None:
        """At any width, the mouse can reach every action from here."""
        self.post_message(Asked("palette"))

    def _modes(self, snapshot: Snapshot) -> list[Line]:
        posture = snapshot.posture
        since = age(posture.since, self._clock())
        return [
            (badge("READ-ONLY", "muted"),) if self._read_only else (),
            (badge(f"AWAY {since}".strip(), "attention"),) if posture.mode == "away" else (),
            (badge("QUIET", "accent"),) if posture.mode == "quiet" else (),
            (span("calm", "working"),) if snapshot.calm else (),
        ]

    def _watcher(self, snapshot: Snapshot) -> Line:
        watcher = snapshot.watcher
        if watcher.down:
            return (span("✗ watcher down", "danger", BOLD),)
        if not watcher.needed:
            return (span("○ watcher not needed", "muted"),)
        if watcher.long_turn:
            return (span("○ ", "success"), span("watcher waits for the turn", "muted"))
        return (span("● ", "success"), span(f"watcher {age(watcher.beat, self._clock())}", "muted"))


def _tally(snapshot: Snapshot, working: int, snoozed: int) -> Line:
    needs = len(snapshot.needs) - snoozed
    due = sum(request.open for request in snapshot.requests)
    unsure = snapshot.problems or snapshot.server.state == "silent" or snapshot.watcher.down
    quiet = span("not all is known" if unsure else "nothing needs you", "muted")
    asking = span(f"{needs} need{'s' * (needs == 1)} you", "attention", BOLD)
    return joined(
        [
            (asking if needs else quiet,) if needs or unsure or not snoozed else (),
            (span(f"{snoozed} snoozed", "muted"),) if snoozed else (),
            (span(f"{working} working", "working"),) if working else (),
            (span(f"{counted(due, 'reply', 'replies')} due"),) if due else (),
        ]
    )
