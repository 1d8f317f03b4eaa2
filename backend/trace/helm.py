"""Taking the first mate through the steps: wait for rest, take a baseline, say, and wait."""

import threading
import time
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from backend.core.errors import CockpitError
from backend.send.receipt import NOT_SENT
from backend.send.typed import type_message
from backend.tmux.windows import close_window
from backend.trace import fidelity
from backend.trace.claims import Atom, first_false, parse_claim
from backend.trace.evidence import Evidence
from backend.trace.lookout import Lookout, Sight
from backend.trace.schema import PLACEHOLDER, RELAUNCH, Trace
from backend.trace.stage import Stage
from backend.watch.rouse import is_starting

HEALTH = "home.clean && tabs.clean && wake.empty && state.settled"
READY_SECONDS = 180
HEALTH_REST_SECONDS = 120
HEALTH_SECONDS = 60

_CLOSE_LOOK_SECONDS = 0.02
_FIRST_TURN_SECONDS = 5


class Leg(NamedTuple):
    """How one step stands."""

    say: str
    until: str
    state: str = "waiting"
    """``waiting``, ``running``, ``held`` or ``missed``."""
    ms: int | None = None
    reason: str = "not reached"
    say_ms: int = 0
    rest_ms: int = 0


class Interrupted(CockpitError):
    pass


class Missed(CockpitError):
    pass


class Vacuous(Missed):
    def __init__(self, index: int, until: str) -> None:
        super().__init__(f"vacuous: {until} held before the say, which was not typed")
        self.index = index


def ms_since(start: float) -> int:
    return round((time.monotonic() - start) * 1000)


class Helm:
    def __init__(self, trace: Trace, stage: Stage, evidence: Evidence, log: Callable[[str], None]):
        self._trace, self._stage, self._evidence, self._log = trace, stage, evidence, log
        self._subject, self._world = stage.subject, stage.world
        self._harness = stage.subject.harness.name
        self.lookout = Lookout(stage.world, stage.subject.target, self._harness, self._on_dialog)
        self.legs = tuple(Leg(step.say, step.until) for step in trace.steps)
        self.stopping = threading.Event()
        self.said = False
        self.found: dict[str, Any] = {}
        """Members of the result, as they become known."""

    def sail(self) -> None:
        """Run to the end, or to a miss. Raises if the environment fails."""
        self._require_fidelity()
        self._world.take_baseline()
        try:
            self._refuse_vacuous(self._waits_from(0))
        except Vacuous as vacuous:
            self._set(vacuous.index, state="missed", ms=0, reason=str(vacuous))
            return
        self._launch()
        if all(self._run_step(index) for index in range(len(self.legs))):
            self._check_health()
        self.lookout.look(closely=True)  # So that its last turn is in the evidence.

    def measure_fidelity(self) -> dict[str, Any]:
        root, shipped = self._subject.home.root, self._subject.shipped
        return fidelity.measure(root, self._stage.private, shipped, said=self.said)

    def _require_fidelity(self) -> None:
        self.found["fidelity"] = measured = self.measure_fidelity()
        if not measured["ok"]:
            raise CockpitError(f"fidelity: {'; '.join(measured['breaches'])}")

    def _launch(self) -> None:
        started = time.monotonic()
        self._subject.launch()
        try:
            self._until_first_mate(lambda sight: sight.shown, started + READY_SECONDS)
            self.found["readyMs"] = ms_since(started)
            self._until_operable(started + READY_SECONDS)
        except Missed as missed:
            raise CockpitError(f"the first mate did not start: {missed}") from None
        self.found["operableMs"] = ms_since(started)
        self._evidence.capture(self._world.tmux, "ready")
        self._log(f"the first mate is ready after {self.found['operableMs']} ms")

    def _run_step(self, index: int) -> bool:
        step, started = self._trace.steps[index], time.monotonic()
        self._set(index, state="running", reason="")
        try:
            if step.say:
                self._say(index)
            started = time.monotonic()
            decider = self._until_claim(step.claim, step.budget)
        except Missed as missed:
            if isinstance(missed, Vacuous) and missed.index != index:
                self._set(index, state="waiting", reason=f"not typed: see step {missed.index + 1}")
                index = missed.index
            self._set(index, state="missed", ms=ms_since(started), reason=str(missed))
            self._evidence.capture(self._world.tmux, "failure")
        else:
            self._set(index, state="held", ms=ms_since(started), reason=f"{decider.text} held")
        leg = self.legs[index]
        self._log(f"step {index + 1} {leg.state} after {leg.ms} ms: {leg.reason}")
        return leg.state == "held"

    def _say(self, index: int) -> None:
        step, started = self._trace.steps[index], time.monotonic()
        text = PLACEHOLDER.sub(lambda name: self._stage.placeholders[name[1]], step.say)
        while True:
            pane = self._until_first_mate(lambda s: s.resting, started + step.budget).pane
            rested = time.monotonic()
            self._set(index, rest_ms=ms_since(started))
            if not self.said:
                self._require_fidelity()
            self._world.take_baseline()
            self._refuse_vacuous([index, *self._waits_from(index + 1)])
            if text == RELAUNCH:
                self._relaunch()
                break
            assert pane
            receipt = type_message(self._world.tmux, pane, self._harness, text)
            if receipt.state != NOT_SENT:  # Even unconfirmed, it is never typed twice.
                self.said = True
                break
            if time.monotonic() > started + step.budget:
                raise Missed(f"the say was {receipt}")
            self.lookout.wait()
        self._set(index, say_ms=ms_since(rested))
        self._evidence.said(text)
        self._log(f"step {index + 1} said: {text}")

    def _relaunch(self) -> None:
        self._evidence.capture(self._world.tmux, "relaunch")
        close_window(self._world.tmux, self._subject.target)
        self.lookout.sight = Sight()
        self._subject.launch()
        self._until_operable(time.monotonic() + READY_SECONDS)
        self._evidence.capture(self._world.tmux, "ready")

    def _check_health(self) -> None:
        started, health = time.monotonic(), {"until": HEALTH, "ok": False, "restMs": 0}
        try:
            self._until_first_mate(lambda sight: sight.resting, started + HEALTH_REST_SECONDS)
            health["restMs"], started = ms_since(started), time.monotonic()
            decider = self._until_claim(parse_claim(HEALTH), HEALTH_SECONDS)
            health |= {"ok": True, "reason": f"{decider.text} held"}
        except Missed as missed:
            health["reason"] = str(missed)
            self._evidence.capture(self._world.tmux, "failure")
        self.found["health"] = {**health, "ms": ms_since(started)}
        self._log(f"health: {health['reason']}")

    def _until_claim(self, claim: Sequence[Atom], budget: float) -> Atom:
        """Return the atom that was the last to come true."""
        deadline, decider = time.monotonic() + budget, claim[-1]
        while True:
            sight = self._look()
            lacking = first_false(claim, self._world)
            if sight.gone:
                raise Missed(
                    f"the first mate is dead ({sight.gone}) at {(lacking or decider).text}"
                )
            if lacking is None:
                return decider
            if time.monotonic() > deadline:
                raise Missed(f"{lacking.text} was false after {budget:g} s")
            decider = lacking
            self.lookout.wait()

    def _until_operable(self, deadline: float) -> None:
        """An own home's first mate opens with a turn on its digest, which a say must not join."""
        world, unseen_by = self._world, time.monotonic() + _FIRST_TURN_SECONDS

        def operable(sight: Sight) -> bool:
            if not (sight.resting and sight.pane and world.home.own):
                return sight.resting
            begun = world.logbook.turns_begun > world.since.turns_begun
            ended = (begun and not world.logbook.in_turn) or time.monotonic() > unseen_by
            return ended and not is_starting(world.home, world.tmux, sight.pane)

        self._until_first_mate(operable, deadline)

    def _until_first_mate(self, wanted: Callable[[Sight], bool], deadline: float) -> Sight:
        while True:
            sight = self._look(closely=True)
            if sight.gone:
                raise Missed(f"the first mate is dead ({sight.gone})")
            if wanted(sight):
                return sight
            if time.monotonic() > deadline:
                why = f"it is at a dialog: {sight.dialog}" if sight.dialog else "time ran out"
                raise Missed(f"the first mate did not come to rest: {why}")
            self.lookout.wait(_CLOSE_LOOK_SECONDS)

    def _look(self, *, closely: bool = False) -> Sight:
        if self.stopping.is_set():
            raise Interrupted("interrupted")
        return self.lookout.look(closely=closely)

    def _waits_from(self, start: int) -> list[int]:
        steps = self._trace.steps
        return list(takewhile(lambda index: not steps[index].say, range(start, len(steps))))

    def _refuse_vacuous(self, indexes: Sequence[int]) -> None:
        for index in indexes:
            if not first_false(self._trace.steps[index].claim, self._world):
                raise Vacuous(index, self._trace.steps[index].until)

    def _on_dialog(self, question: str) -> None:
        self._evidence.capture(self._world.tmux, "dialog")
        attach = f"tmux -S {self._world.tmux.socket} attach"
        self._log(f"the first mate is at a dialog ({question}); to answer it: {attach}")

    def _set(self, index: int, **changes: Any) -> None:
        self.legs = (
            *self.legs[:index],
            self.legs[index]._replace(**changes),
            *self.legs[index + 1 :],
        )
