"""What voice may know of the fleet: counts, and with ``voice-read-scope=full`` titles and links."""

from collections import Counter
from typing import Any

from backend.core.errors import SettingsError
from backend.core.files import read_text
from backend.core.text import one_line
from backend.fleet.condition import condition_of
from backend.fleet.snapshot import Snapshot
from backend.home.inbox import read_notes
from backend.home.paths import Home

LISTED = 5


def read_scope(home: Home) -> str:
    path = home.config / "voice-read-scope"
    scope = " ".join(_entries(read_text(path))) or "counts"
    if scope not in ("counts", "full"):
        raise SettingsError(path, "", "must hold counts or full")
    return scope


def fleet_report(snapshot: Snapshot) -> dict[str, Any]:
    """No scope holds Done history, a task's body or the text of a status line."""
    home, tasks = snapshot.home, snapshot.tasks
    rows = {row.id: row for row in snapshot.backlog if row.id}
    done = {id_ for id_, row in rows.items() if row.state == "done"}
    states = {id_: condition_of(task).word for id_, task in tasks.items()}
    workers = [id_ for id_, task in tasks.items() if task.meta.kind != "secondmate"]
    flying = [*workers, *(id_ for id_, row in rows.items() if row.state == "in_flight")]
    in_flight = [id_ for id_ in dict.fromkeys(flying) if id_ not in done]
    awaiting = list(dict.fromkeys(need.task for need in snapshot.needs))
    urls = {id_: row.pr_url for id_, row in rows.items() if row.pr_url}
    urls |= {id_: task.pr_url for id_, task in tasks.items() if task.pr_url}
    pulls = [id_ for id_ in urls if id_ not in done]
    report: dict[str, Any] = {
        "scope": read_scope(home),
        "basis": "the home's records and tmux, as cockpit status reads them",
        "workers_on_deck": len(tasks),
        "worker_states": dict(Counter(states.values())),
        "in_flight": len(in_flight),
        "queued": sum(row.state == "queued" for row in rows.values()),
        "awaiting_captain": len(snapshot.needs),
        "open_pull_requests": len(pulls),
        "captain_notes_waiting": sum(not note.handled for note in read_notes(home)),
        "unreadable": len(snapshot.problems) + (snapshot.server.state == "silent"),
        "watcher_down": snapshot.watcher.down,
    }
    if report["scope"] == "counts":
        return {**report, "detail": "counts only; config/voice-read-scope can allow titles"}
    denied = _entries(read_text(home.config / "voice-read-deny"))

    def withheld(id_: str) -> bool:
        row, task = rows.get(id_), tasks.get(id_)
        project = task.meta.get("project").rpartition("/")[2] if task else ""
        known = (
            id_,
            urls.get(id_, ""),
            project,
            *((row.raw, row.title, row.hold_reason) if row else ()),
        )
        return any(word in one_line(text).casefold() for word in denied for text in known)

    def titled(id_: str) -> dict[str, str]:
        return {"id": id_, "title": one_line(rows[id_].title if id_ in rows else "") or id_}

    hidden = set(filter(withheld, {*in_flight, *awaiting, *pulls}))
    lists = {
        "in_flight": [{**titled(id_), "state": states.get(id_, "unknown")} for id_ in in_flight],
        "awaiting_captain": [titled(id_) for id_ in awaiting],
        "pull_request": [{**titled(id_), "url": one_line(urls[id_])} for id_ in pulls],
    }
    for name, items in lists.items():
        allowed = [item for item in items if item["id"] not in hidden]
        report[f"{name}_detail"] = allowed[:LISTED]
        if len(allowed) > LISTED:
            report[f"{name}_detail_not_listed"] = len(allowed) - LISTED
    return {**report, "withheld_as_confidential": len(hidden)}


def _entries(text: str | None) -> list[str]:
    lines = (one_line(line.partition("#")[0]).casefold() for line in (text or "").splitlines())
    return [line for line in lines if line]
