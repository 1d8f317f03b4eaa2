"""A task's current state: firstmate's rules, except that an absent agent is never working."""

from backend.fleet.records import TaskRecords
from backend.fleet.snapshot import CurrentState, Endpoint, Glance, Task
from backend.home.busy import Verdict
from backend.home.capabilities import Rules
from backend.home.gates import Gate
from backend.home.meta import Meta
from backend.home.status import open_decisions
from backend.home.status_line import Event

_STATE_OF_VERB = {
    "working": "working",
    "blocked": "blocked",
    "paused": "paused",
    "done": "done",
    "failed": "failed",
    "needs-decision": "parked",
}


def build_task(
    task_id: str,
    records: TaskRecords,
    rules: Rules,
    endpoint: Endpoint,
    glance: Glance | None,
    gate: Gate | None,
) -> Task:
    meta, log, busy = records.meta or Meta({}), records.log, records.busy
    decisions = open_decisions(log, meta.kind, rules)
    if glance and busy.source == "missing" and meta.harness.startswith("grok"):
        busy = Verdict("busy" if glance.busy else "idle", "grok-regex")
    line = log.last
    if rules.stamped:
        line = decisions[-1] if decisions else log.standing_pause or line
    current = _current_state(meta, records.worktree_exists, endpoint, busy, line, gate)
    if current.state == "working" and endpoint.agent == "dead":
        current = CurrentState("unknown", "pane", "the agent has exited and left a shell")
    elif current.state == "working" and endpoint.agent == "missing":
        current = _target_gone(meta)
    elif current[:2] == ("working", "status-log") and was_interrupted(busy):
        current = CurrentState("unknown", "pane", "interrupted, and idle since")
    times = filter(None, (log.last.at or log.modified, busy.at))
    changed = max(times, default=records.recorded)
    landed = records.landed
    return Task(task_id, meta, log, decisions, endpoint, busy, current, glance, changed, landed)


def _current_state(
    meta: Meta,
    has_worktree: bool,
    endpoint: Endpoint,
    busy: Verdict,
    line: Event,
    gate: Gate | None,
) -> CurrentState:
    if meta.remote_host:
        detail = f"{meta.remote_host} unreachable or endpoint unreadable (not proof of death)"
        return CurrentState("unknown", "remote-endpoint", f"unknown-remote: {detail}")
    if not has_worktree:
        return CurrentState("unknown", "none", "worktree gone (torn down?)")
    if gate:
        says_green = line.verb == "done" and "PR" in line.note and "checks green" in line.note
        if gate.state == "working" and says_green and not gate.ci_not_ready:
            return CurrentState("done", "status-log", line.note)
        return CurrentState(gate.state, "run-step", gate.detail)
    if not meta.target:
        return CurrentState("unknown", "none", "no backend target recorded")
    if endpoint.exists is False:
        return _target_gone(meta)
    if meta.kind != "secondmate" and endpoint.agent != "dead":
        if busy.state == "busy":
            return CurrentState("working", "pane", f"harness busy ({busy.source})")
        if busy.state == "unknown":
            return CurrentState("unknown", "pane", f"harness state unavailable ({busy})")
    if line.verb in _STATE_OF_VERB:
        return CurrentState(_STATE_OF_VERB[line.verb], "status-log", line.note)
    return CurrentState("unknown", "none", "no current-state source available")


def was_interrupted(busy: Verdict) -> bool:
    return busy[:2] == ("idle", "fm-interrupt")


def _target_gone(meta: Meta) -> CurrentState:
    return CurrentState("unknown", "none", f"backend target gone: {meta.target}")
