"""Making an own home."""

import os
from pathlib import Path

from backend.core.files import list_names, write_atomically
from backend.crew.charter import CHARTER, shipped_charter
from backend.crew.launch import launchable
from backend.crew.own import HOME_FORMAT, Refused
from backend.home.backlog_edit import EMPTY
from backend.home.paths import OWN_HOME_MARK, Home, home_at


def init_home(folder: Path, *, harness: str = "", charter: str = "") -> Home:
    """Make a home in a new or empty folder. In an own home, add only what is missing."""
    home = home_at(folder)
    if harness:
        harness = launchable(harness).name
    if not home.own and set(list_names(home.root)) - {".git", ".DS_Store"}:
        raise Refused(
            f"{home.root} is not empty, so name a new folder. "
            "A firstmate home needs no init: run cockpit in it"
        )
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not home.own:  # First, so that a second run finishes what a killed one began.
        (home.root / OWN_HOME_MARK).write_text(f"{HOME_FORMAT}\n")
    for part in (home.state, home.data, home.config, home.projects):
        part.mkdir(mode=0o700, exist_ok=True)
    files = {
        CHARTER: charter or shipped_charter(),
        "CLAUDE.md": f"@{CHARTER}\n",  # Claude Code loads this name, and follows the import.
        "data/backlog.md": EMPTY,
        "data/projects.md": "# Projects\n\n",
    }
    for name, text in files.items():
        if not os.path.lexists(home.root / name):
            write_atomically(home.root / name, text, durable=False)
    if harness:
        write_atomically(home.config / "harness", f"{harness}\n", durable=False)
    return home
