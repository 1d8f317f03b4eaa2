"""One run of a trace, from an empty folder to its result."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from backend.core.errors import CockpitError
from backend.core.text import one_line
from backend.home.paths import Home
from backend.tmux.capture import history_text
from backend.tmux.windows import find_window
from backend.trace.evidence import Evidence
from backend.trace.helm import HEALTH, Helm, Interrupted, Leg, ms_since
from backend.trace.logins import Secrets, read_logins
from backend.trace.schema import RELAUNCH, Trace
from backend.trace.stage import SCRIPTED, Plan, Stage, staged

HELD, MISSED, FAILED, INTERRUPTED = 0, 1, 3, 130

Viewer = Callable[[Home, Callable[[], Sequence[Leg]]], object]
"""Shows a run while it goes on in a thread. The run is interrupted if this returns first."""


class Outcome(NamedTuple):
    code: int
    result: dict[str, Any]


def run_trace(
    trace: Trace, plan: Plan, log: Callable[[str], None], viewer: Viewer | None = None
) -> Outcome:
    started, secrets = time.monotonic(), Secrets()
    evidence = Evidence(plan.evidence, trace.feature, secrets)
    result, legs = _blank_result(trace, plan), [Leg(s.say, s.until) for s in trace.steps]
    code, closing = HELD, None
    try:
        with staged(trace, plan, secrets) as stage:
            helm = Helm(trace, stage, evidence, lambda line: log(secrets.removed_from(line)))
            result |= {"code": stage.subject.code, "overhead": {"setupMs": ms_since(started)}}
            if plan.keep:
                result["home"] = str(stage.world.home.root)
            try:
                _sail(helm, stage, evidence, viewer)
            finally:
                closing, legs = time.monotonic(), list(helm.legs)
                result |= {**helm.found, "fidelityAtClose": helm.measure_fidelity()}
                result["spawns"] = _spawns(helm, started)
                secrets.learn(read_logins(with_gh=True).values())  # A token may be new by now.
                _gather(helm, stage, evidence, started)
        if breaches := result["fidelityAtClose"]["breaches"]:
            raise CockpitError(f"fidelity at close: {'; '.join(breaches)}")
    except KeyboardInterrupt, Interrupted:
        code, result["error"] = INTERRUPTED, "interrupted"
    except (CockpitError, OSError) as error:
        code, result["error"] = FAILED, one_line(str(error))
    code = code or (HELD if all(leg.state == "held" for leg in legs) else MISSED)
    typing = sum(leg.say_ms for leg in legs if leg.say != RELAUNCH)
    spent = {"setupMs": 0, **result["overhead"], "sayMs": typing}
    spent["closeMs"] = ms_since(closing) if closing else 0
    result |= {
        "pass": code == HELD,
        "wallMs": ms_since(started),
        "predicateMs": sum(leg.ms or 0 for leg in legs),
        "steps": list(map(_step, legs)),
        "overhead": {**spent, "totalMs": sum(spent.values())},
        "evidence": str(evidence.folder),
    }
    return Outcome(code, evidence.write_json("result.json", result))


def _sail(helm: Helm, stage: Stage, evidence: Evidence, viewer: Viewer | None) -> None:
    def sail() -> None:
        try:
            with helm.lookout:
                helm.sail()
        except CockpitError, OSError:
            evidence.capture(stage.world.tmux, "failure")
            raise

    if viewer is None:
        sail()
        return
    with ThreadPoolExecutor(1) as pool:
        voyage = pool.submit(sail)
        try:
            viewer(stage.world.home, lambda: helm.legs)
        finally:
            helm.stopping.set()
    voyage.result()


def _blank_result(trace: Trace, plan: Plan) -> dict[str, Any]:
    harness = plan.harness.lower()
    home = "firstmate" if plan.root else "own"
    return {
        "feature": trace.feature,
        "trace": trace.name,
        "subject": {"home": home, "harness": harness, "scripted": harness == SCRIPTED},
        "proves": dict(trace.proves),
        **dict.fromkeys(("code", "pass", "wallMs", "readyMs", "operableMs", "predicateMs")),
        "health": {"until": HEALTH, "ok": False, "reason": "not reached", "restMs": 0, "ms": 0},
        **dict.fromkeys(("fidelity", "fidelityAtClose")),
        "steps": [],
        "spawns": [],
        "overhead": {},
    }


def _step(leg: Leg) -> dict[str, Any]:
    return {
        "say": leg.say,
        "until": leg.until,
        "ms": leg.ms,
        "ok": leg.state == "held",
        "reason": leg.reason or "cut short",
        "sayMs": leg.say_ms,
        "restMs": leg.rest_ms,
    }


def _spawns(helm: Helm, started: float) -> list[dict[str, Any]]:
    return [
        {"id": id_, "heldAt": _ms(held - started), "ms": _ms(held - began)}
        for id_, (began, held) in helm.lookout.spawns.items()
        if held is not None
    ]


def _gather(helm: Helm, stage: Stage, evidence: Evidence, started: float) -> None:
    world = stage.world
    turns = [
        {"startMs": _ms(began - started), "ms": _ms(ended - began), "screen": screen}
        for began, ended, screen in helm.lookout.turns
    ]
    evidence.write_json("turns.json", {"turns": turns})
    if pane := find_window(world.tmux, stage.subject.target):
        evidence.write("first-mate.txt", f"{history_text(world.tmux, pane.ref)}\n")
    evidence.keep_records(world.home)


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
