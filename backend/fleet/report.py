"""A snapshot as ``status --json`` prints it. The names are a public contract."""

from typing import Any

from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.snapshot import FirstMate, Snapshot, Task


def status_json(snapshot: Snapshot, now: float) -> dict[str, Any]:
    watcher = snapshot.watcher
    return {
        "v": 1,
        "home": str(snapshot.home.root),
        "first_mate": _first_mate_json(snapshot.first_mate),
        "watcher": {
            "needed": watcher.needed,
            "down": watcher.down,
            "reason": watcher.reason or None,
            "beacon_age": None if watcher.beat is None else max(0, int(now - watcher.beat)),
        },
        "tmux": snapshot.server.state,
        "posture": snapshot.posture.mode,
        "tasks": [_task_json(task) for task in snapshot.tasks.values()],
        "pending_replies": {
            request.corr: {
                "task_id": request.record.task_id,
                "phase": request.record.phase,
                "request_summary": request.record.summary,
                "overdue": request.overdue,
                "reply": request.answer and request.answer.note,
            }
            for request in snapshot.requests
        },
        "backlog": [
            {
                "id": row.id or None,
                "state": row.state,
                "title": row.title if row.id else row.raw,
                "captain_actionable": row.captain_actionable,
                "hold_reason": row.hold_reason or None,
            }
            for row in snapshot.backlog
        ],
        "needs_you": [
            {
                "kind": need.kind,
                "task": need.task,
                "summary": need.summary,
                "since": need.since and int(need.since),
                "key": need.key or None,
                "from_pane": need.from_pane,
            }
            for need in snapshot.needs
        ],
        "problems": [problem._asdict() for problem in snapshot.problems],
    }


def _first_mate_json(first_mate: FirstMate) -> dict[str, str] | None:
    endpoint = first_mate.endpoint
    if not endpoint.pane:
        return None
    return {
        "target": first_mate.target,
        "pane": endpoint.pane.id,
        "harness": endpoint.harness,
        "condition": first_mate_condition(first_mate).word,
    }


def _turn(task: Task) -> str | None:
    """Return whether the agent is in a turn, by its busy record or else its pane, if we know."""
    if task.endpoint.gone or (task.glance and task.glance.need == "dialog"):
        return "idle"
    if task.busy.state != "unknown":
        return task.busy.state
    return task.glance and ("busy" if task.glance.busy else "idle")


def _task_json(task: Task) -> dict[str, Any]:
    meta, last = task.meta, task.log.last
    pr_source = "meta" if meta.get("pr") else "status_event" if task.pr_url else "absent"
    return {
        "id": task.id,
        "kind": meta.kind,
        "harness": meta.harness,
        "backend": meta.backend,
        "target": meta.target,
        "endpoint_exists": task.endpoint.exists,
        "agent_state": task.endpoint.agent,
        "busy": str(task.busy),
        "turn": _turn(task),
        "condition": condition_of(task).word,
        "pr": {"url": task.pr_url or None, "source": pr_source},
        "current_state": task.current._asdict(),
        "last_event": {"state": last.verb, "note": last.note, "raw": last.raw},
        "open_decisions": [
            {"key": event.key, "verb": event.verb, "summary": event.note}
            for event in task.decisions
        ],
    }
