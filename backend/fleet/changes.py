"""The differences between snapshots, as ``status --follow`` prints them. The names are public."""

from collections.abc import Iterator
from typing import Any

from backend.fleet.report import status_json
from backend.fleet.snapshot import Snapshot

_WHOLE_MEMBERS = ("first_mate", "watcher", "tmux", "posture", "pending_replies", "problems")


class Changes:
    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def events(self, snapshot: Snapshot, now: float) -> list[dict[str, Any]]:
        """Return the whole status at first, and after that what has changed since the last call."""
        last, status = self._last, status_json(snapshot, now)
        self._last = status
        found = _differences(last, status) if last else [("status", status)]
        return [{"v": 1, "at": round(now, 3), "event": name, **rest} for name, rest in found]


def _differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    before, after = ({task["id"]: task for task in status["tasks"]} for status in (old, new))
    for task_id, task in after.items():
        was = before.get(task_id, {})
        if task != was:
            yield "task", {"task": task}
        if task["turn"] not in (None, was.get("turn")):
            yield task["turn"], {"id": task_id}
    for task_id in sorted(before.keys() - after.keys()):
        yield "task_gone", {"id": task_id}
    before, after = (_needs(status) for status in (old, new))
    yield from (("need_cleared", {"need": before[id_]}) for id_ in before if id_ not in after)
    yield from (("need", {"need": after[id_]}) for id_ in after if id_ not in before)
    for member in (*_WHOLE_MEMBERS, "backlog"):
        if _steady(member, old) != _steady(member, new):
            yield member, {member: new[member]}


def _needs(status: dict[str, Any]) -> dict[object, Any]:
    names = ("kind", "task", "key", "summary")
    return {tuple(need[name] for name in names): need for need in status["needs_you"]}


def _steady(member: str, status: dict[str, Any]) -> object:
    """The beacon grows older by itself, which is no news."""
    return {**status[member], "beacon_age": None} if member == "watcher" else status[member]
