"""The one word that the captain sees for an agent, and where it came from."""

from typing import NamedTuple

from backend.fleet.snapshot import FirstMate, Task
from backend.fleet.state import was_interrupted

_WORD_OF_VERB = {"needs-decision": "decision", "blocked": "blocked"}


class Condition(NamedTuple):
    word: str
    """decision, blocked, failed, ready, done, landed, working, paused, gate, idle, exited, gone,
    unknown; and, read from the pane, dialog, asks, stuck."""
    source: str


def condition_of(task: Task) -> Condition:
    current, endpoint = task.current, task.endpoint
    if need := pane_need_of(task):
        return Condition(need, "read from the pane")
    if task.decisions:
        asks = any(event.verb == "needs-decision" for event in task.decisions)
        return Condition("decision" if asks else "blocked", "status log")
    if ending := ending_of(task):
        source = "no-mistakes" if current.source == "run-step" else "status log"
        return Condition(ending, "landing record" if ending == "landed" else source)
    if endpoint.gone:
        return Condition("gone" if endpoint.agent == "missing" else "exited", "tmux")
    if current.source == "run-step":
        return Condition("gate" if current.state == "parked" else current.state, "no-mistakes")
    if endpoint.agent not in ("alive", "ambiguous") and current.state == "unknown":
        return Condition("unknown", current.detail)
    if task.busy.state == "busy":
        return Condition("working", task.busy.source)
    if task.busy.state == "unknown" and task.glance and task.glance.busy:
        return Condition("working", "read from the pane")
    if task.log.standing_pause:
        return Condition("paused", "status log")
    if task.log.last.verb in _WORD_OF_VERB:  # A line with a bad key, which the fold skips.
        return Condition(_WORD_OF_VERB[task.log.last.verb], "status log")
    if task.log.last.verb == "working" and not was_interrupted(task.busy):
        return Condition("working", "status log")
    if task.busy.state == "idle":
        return Condition("idle", task.busy.source)
    if task.glance:
        return Condition("idle", "read from the pane")
    return Condition("unknown", current.detail)


def pane_need_of(task: Task) -> str:
    """Return what the pane waits for, unless that only repeats what the records say."""
    need = task.glance.need if task.glance else ""
    recorded = task.decisions or task.log.last.verb in _WORD_OF_VERB
    if need == "asks" and (recorded or ending_of(task) in ("failed", "ready")):
        return ""
    return need


def ending_of(task: Task) -> str:
    """Return ``failed``, ``ready``, ``done`` or ``landed`` for a task at its end; else empty."""
    current, last = task.current, task.log.declared
    reported = last.at or task.log.modified or 0
    if current.source == "run-step":
        state = current.state
    elif current.state == "working" and (task.busy.at or 0) > reported:
        state = "working"  # It was given more to do after it reported.
    else:
        says_ready = last.verb.startswith("PR ready") or last.note.startswith("PR ready")
        state = "done" if says_ready and last.captain_relevant else last.verb
    if state == "done" and task.landed and task.landed >= reported:
        return "landed"
    if state == "done":
        return "ready" if task.pr_url and task.meta.kind != "secondmate" else "done"
    return state if state == "failed" else ""


def first_mate_condition(first_mate: FirstMate) -> Condition:
    endpoint, glance = first_mate.endpoint, first_mate.glance
    if endpoint.agent == "dead":
        return Condition("exited", "tmux")
    if endpoint.pane and glance:
        word = glance.need or ("working" if glance.busy else "idle")
        return Condition(word, "read from the pane")
    if first_mate.lock == "stale" and not endpoint.pane:
        return Condition("gone", "session lock")
    return Condition("unknown", "session lock")
