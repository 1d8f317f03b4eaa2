"""What a first mate is told as its session starts, from the records alone."""

from backend.core.files import read_text
from backend.core.text import counted, one_line
from backend.crew.projects import registered
from backend.home.backlog import parse_backlog
from backend.home.backlog_edit import backlog_path
from backend.home.capabilities import LATEST
from backend.home.meta import read_meta, task_ids
from backend.home.paths import Home
from backend.home.status import open_decisions, read_status
from backend.watch.queue import waiting_wakes

_MAX_ITEMS = 20
_MAX_ITEM_CHARS = 200


def digest(home: Home) -> str:
    """Return one paragraph of bounded length: it travels on a command line."""
    rows = parse_backlog(read_text(backlog_path(home)) or "")
    sections = {
        "Projects": [f"{project.name} ({project.mode})" for project in registered(home).values()],
        "In flight": [_task(home, task_id) for task_id in task_ids(home)],
        "Held": [f"{r.id} ({r.hold_reason})" for r in rows if r.hold_reason and r.state != "done"],
        "Queued": [r.id for r in rows if r.id and r.state == "queued" and not r.hold_reason],
    }
    parts = [f"{name}: {_listed(items)}." for name, items in sections.items() if items]
    if wakes := waiting_wakes(home):
        parts.append(f"{counted(len(wakes), 'wake')} waiting: run cockpit wake drain.")
    state = " ".join(parts) or "The fleet is empty, and no project is registered."
    return f"You are the first mate; your charter is AGENTS.md. {state} Greet the captain briefly."


def _task(home: Home, task_id: str) -> str:
    meta, log = read_meta(home, task_id), read_status(home, task_id, LATEST)
    kind = meta.kind if meta else ""
    event = (open_decisions(log, kind, LATEST) or [log.last])[-1]
    return f"{task_id} ({kind}, {event.raw or 'no report yet'})"


def _listed(items: list[str]) -> str:
    shown = [one_line(item)[:_MAX_ITEM_CHARS] for item in items[:_MAX_ITEMS]]
    if len(items) > _MAX_ITEMS:
        shown.append(f"and {len(items) - _MAX_ITEMS} more in cockpit status")
    return "; ".join(shown)
