"""Reading a trace, and refusing one that is malformed or could prove nothing."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from backend.core.errors import Unreadable, UsageError
from backend.core.files import read_text
from backend.send.marker import why_not_text
from backend.trace.claims import Atom, parse_claim

RELAUNCH = "$relaunch"
PLACEHOLDERS = ("projectOrigin", "home", "remoteOrigin")
PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
TOKEN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
SHIPPED = Path(__file__).with_name("traces")
MAX_CHARS = 1 << 20
MAX_STEPS = 500
MAX_BUDGET_SECONDS = 1e9


class TraceRefused(UsageError):
    """Nothing was started."""


class Step(NamedTuple):
    say: str
    until: str
    claim: tuple[Atom, ...]
    budget: float


class Trace(NamedTuple):
    name: str
    feature: str
    project: str
    proves: Mapping[str, int]
    steps: tuple[Step, ...]

    @property
    def uses_remote(self) -> bool:
        return any("{{remoteOrigin}}" in step.say for step in self.steps)

    def atoms(self, name: str) -> list[Atom]:
        return [atom for step in self.steps for atom in step.claim if atom.name == name]


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.json"))


def load_trace(named: str) -> Trace:
    """Read a file, or else the shipped trace of that name."""
    path = Path(named)
    if not path.is_file() and named in shipped_names():
        path = SHIPPED / f"{named}.json"
    elif not path.exists():
        raise TraceRefused(f"there is no file {named}; shipped: {', '.join(shipped_names())}")
    return parse_trace(read_object(path), path.stem)


def read_object(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path)
        if text is None or len(text) > MAX_CHARS:
            raise TraceRefused(f"{path} is {'absent' if text is None else 'larger than 1 MB'}")
        found = json.loads(text)
    except Unreadable as error:
        raise TraceRefused(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise TraceRefused(f"{path} is not valid JSON: {error}") from None
    if not isinstance(found, dict):
        raise TraceRefused(f"{path} must hold one JSON object")
    return found


def parse_trace(given: Mapping[str, Any], name: str) -> Trace:
    feature = _token(given.get("feature"), "feature")
    project = _token(given.get("project", "greeter"), "project")
    listed = given.get("steps")
    if not isinstance(listed, list) or not 0 < len(listed) <= MAX_STEPS:
        raise TraceRefused(f"steps must be a list of 1 to {MAX_STEPS} steps")
    steps = []
    for number, step in enumerate(listed, 1):
        try:
            steps.append(_step(step))
        except UsageError as error:
            raise TraceRefused(f"step {number}: {error}") from None
    trace = Trace(name, feature, project, proofs(given.get("proves", {}), len(steps)), tuple(steps))
    if {atom.name for step in steps for atom in step.claim} == {"lock.held"}:
        raise TraceRefused("step 1: lock.held is the only claim, and start-up alone makes it true")
    for index, step in enumerate(steps):
        for atom in step.claim:
            if reason := _why_unfounded(trace, index, atom):
                raise TraceRefused(f"step {index + 1}: {atom.text} {reason}")
    return trace


def proofs(given: object, steps: int) -> dict[str, int]:
    if not isinstance(given, dict):
        raise TraceRefused("proves must be an object, from a row's id to a step's number")
    for row, number in given.items():
        _token(row, "a row's id in proves")
        if isinstance(number, bool) or number not in range(1, steps + 1):
            raise TraceRefused(f"proves.{row} must be a step's number, from 1 to {steps}")
    return {row: int(number) for row, number in given.items()}


def _token(given: object, what: str) -> str:
    if not isinstance(given, str) or not TOKEN.fullmatch(given):
        raise TraceRefused(f"{what} must be 1 to 100 letters, digits, dots, dashes and underscores")
    return given


def _step(given: object) -> Step:
    if not isinstance(given, dict):
        raise UsageError("it must be an object with say, until and budgetSec")
    say, until, budget = given.get("say"), given.get("until"), given.get("budgetSec")
    if not isinstance(say, str) or not isinstance(until, str):
        raise UsageError('say and until must both be text; to wait, say ""')
    if say.startswith("$") and say != RELAUNCH:
        raise UsageError(f"{say[:40]!r} starts with $, and only {RELAUNCH} may")
    if say and (reason := why_not_text(say)):
        raise UsageError(f"its say cannot be typed: {reason}")
    for name in PLACEHOLDER.findall(say):
        if name not in PLACEHOLDERS:
            raise UsageError(f"{{{{{name[:40]}}}}} is not one of {', '.join(PLACEHOLDERS)}")
    if until.strip() in ("pong", "bypass permissions on"):
        raise UsageError(f"{until!r} is a pane's text at start-up, and never a claim")
    if type(budget) not in (int, float) or not budget or not budget > 0 or budget == float("inf"):
        raise UsageError("budgetSec must be a number of seconds above 0")
    return Step(say, until, parse_claim(until), min(budget, MAX_BUDGET_SECONDS))


def _why_unfounded(trace: Trace, index: int, atom: Atom) -> str:
    if atom.name == "lock.rotated" and all(step.say != RELAUNCH for step in trace.steps):
        return f"needs a {RELAUNCH} step"
    if atom.name.startswith("remote.") and not trace.uses_remote:
        return "needs a say that names {{remoteOrigin}}"
    if atom.name == "git.ahead" and atom.arguments[0] != trace.project:
        return f"can count only in the seeded project, {trace.project}"
    if atom.name != "turn.ended":
        return ""
    says = [step.say for step in trace.steps[: index + 1] if step.say]
    if says[-1:] == [RELAUNCH] or sum(say != RELAUNCH for say in says) < 2:
        return "must follow a typed say, and not the first, whose turn start-up may explain"
    others = {other.text for other in trace.steps[index].claim} - {atom.text}
    earlier = {other.text for step in trace.steps[:index] for other in step.claim}
    if not others:
        return "proves nothing alone; put it beside a claim of an earlier step"
    if fresh := sorted(others - earlier):
        return f"stands beside {fresh[0]}, which no earlier step claims"
    return ""
