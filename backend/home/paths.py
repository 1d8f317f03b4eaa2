"""Finding a home, and where its files are."""

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import NoHome
from backend.core.files import first_line
from backend.core.settings import state_dir, write_private

OWN_HOME_MARK = ".cockpit-home"
TASK_ID = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]*")


class Home(NamedTuple):
    root: Path
    state: Path
    data: Path
    config: Path
    projects: Path

    @property
    def own(self) -> bool:
        """Whether ``cockpit init`` made it. Any other home is run by firstmate's scripts."""
        return os.path.exists(self.root / OWN_HOME_MARK)

    @property
    def private(self) -> Path:
        """Where the cockpit keeps what it knows of this home: never in the home itself."""
        label = re.sub(r"[^\w.-]", "_", self.root.name)[:40]
        return state_dir() / "homes" / f"{label}-{zlib.crc32(os.fsencode(self.root)):08x}"

    def task_file(self, task_id: str, suffix: str) -> Path:
        return self.state / f"{_one_name(task_id)}.{suffix}"

    def brief(self, task_id: str) -> Path:
        return self.data / _one_name(task_id) / "brief.md"

    def report(self, task_id: str) -> Path:
        return self.data / _one_name(task_id) / "report.md"


def _one_name(task_id: str) -> str:
    """Ids also come from backlog rows and records, where any agent may have written a path."""
    return task_id if TASK_ID.fullmatch(task_id) else f"%{task_id.encode(errors='replace').hex()}"


def home_at(root: Path) -> Home:
    root = Path(os.path.realpath(root))
    return Home(root, root / "state", root / "data", root / "config", root / "projects")


def find_home(named: str | None = None) -> Home:
    """Return the home that is named, else the nearest one, else the last one opened."""
    named = named or os.environ.get("FM_HOME") or os.environ.get("FM_ROOT_OVERRIDE")
    if named:
        root = Path(os.path.expanduser(named))
        if not os.path.isdir(root):
            raise NoHome(f"there is no folder at {root}; check --home and FM_HOME")
        if not any(os.path.exists(root / name) for name in ("state", "data")) and not (
            _is_home(root) or os.environ.get("FM_STATE_OVERRIDE")
        ):
            raise NoHome(f"{root} is not a home: it has no state/, data/ or bin/fm-spawn.sh")
        return _with_overrides(home_at(root))
    candidates = []
    with suppress(FileNotFoundError):
        candidates = [Path.cwd(), *Path.cwd().parents]
    found = next(filter(_is_home, candidates), None)
    if not found and (last := first_line(state_dir() / "last-home")) and os.path.isdir(last):
        found = Path(last)
    if not found:
        raise NoHome("no firstmate home here or above; cd to one, or pass --home")
    return _with_overrides(home_at(found))


def remember_home(home: Home) -> None:
    with suppress(OSError):  # Only a convenience: a full disk must not stop the app.
        write_private(state_dir() / "last-home", f"{home.root}\n", durable=False)


def _is_home(folder: Path) -> bool:
    # A bare state/ folder proves nothing: many projects have one.
    signs = (OWN_HOME_MARK, "bin/fm-spawn.sh", "data/backlog.md", "state/.last-watcher-beat")
    if any(os.path.exists(folder / sign) for sign in signs):
        return True
    with suppress(OSError):
        return any(name.endswith(".meta") for name in os.listdir(folder / "state"))
    return False


def _with_overrides(home: Home) -> Home:
    moved = {
        name: Path(os.path.realpath(folder))
        for name in ("state", "data", "config", "projects")
        if (folder := os.environ.get(f"FM_{name.upper()}_OVERRIDE"))
    }
    return home._replace(**moved)
