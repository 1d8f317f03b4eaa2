"""A secondmate: a standing agent that is the first mate of a child home."""

import time

from backend.core.errors import UsageError
from backend.core.files import append_line, read_text
from backend.core.harnesses import Harness
from backend.core.text import one_line
from backend.crew.bridge import session_start_line, start_watcher, take_session_lock
from backend.crew.briefs import secondmate_charter
from backend.crew.charter import shipped_charter
from backend.crew.founding import init_home
from backend.crew.launch import choose_harness, launch_agent
from backend.crew.own import Refused, checked_name, crew_folder, window_target
from backend.home import ledger
from backend.home.backlog import utc_date
from backend.home.backlog_edit import find_row, title_of
from backend.home.meta import read_meta, task_lock, write_meta
from backend.home.paths import Home, home_at
from backend.home.secondmates import Secondmate, format_secondmate, parse_secondmates
from backend.tmux.runner import Tmux

MAX_SCOPE_CHARS = 1000


def add_secondmate(home: Home, tmux: Tmux, mate_id: str, scope: str, harness: str = "") -> Home:
    """Make the child home and start its agent. The record comes last, so a rerun finishes it."""
    scope = one_line(scope)
    if not 0 < len(scope) <= MAX_SCOPE_CHARS:
        raise UsageError(f"give its scope in 1 to {MAX_SCOPE_CHARS:,} characters")
    with task_lock(home, checked_name(mate_id, "a secondmate's id")):
        if read_meta(home, mate_id) or find_row(home, mate_id):
            raise Refused(f"{mate_id} is already in use; choose another id")
        chosen = choose_harness(home, harness)
        charter = secondmate_charter(home, mate_id, scope, shipped_charter())
        child = init_home(crew_folder(home) / mate_id, harness=chosen.name, charter=charter)
        registry = home.data / "secondmates.md"
        if mate_id not in parse_secondmates(read_text(registry) or ""):
            today = utc_date(time.time())
            row = Secondmate(mate_id, title_of(scope), "", "", str(child.root), scope, "", today)
            append_line(registry, format_secondmate(row))
        places = dict.fromkeys(("worktree", "project", "home"), child.root)
        target = launch_secondmate(home, tmux, mate_id, chosen)
        kind = {"harness": chosen.name, "kind": "secondmate", "mode": "secondmate", "yolo": "off"}
        write_meta(home, mate_id, {"window": target, **places, **kind})
        details = {"kind": "secondmate", "project": None, "harness": chosen.name, "model": None}
        ledger.record(home, "dispatched", mate_id, **details)
        return child


def launch_secondmate(home: Home, tmux: Tmux, mate_id: str, harness: Harness) -> str:
    """Start the agent, in the parent's session, and its own home's watcher. Return its window."""
    child, target = home_at(crew_folder(home) / mate_id), window_target(home, f"fm-{mate_id}")
    line = session_start_line(child)
    take_session_lock(child, launch_agent(child, tmux, target, harness, mate_id, child.root, line))
    start_watcher(child, tmux)
    return target
