"""What every command of an own home needs: the home itself, its names, and who is calling."""

import os
import re
import zlib
from pathlib import Path

from backend.core.errors import CockpitError, UsageError
from backend.core.files import read_text
from backend.home.meta import Meta, read_meta, task_ids
from backend.home.paths import OWN_HOME_MARK, Home, find_home, home_at
from backend.send.speaker import speaking_agent

AGENT_VARIABLE = "COCKPIT_AGENT"
FIRST_MATE_AGENT = "first-mate"
HOME_FORMAT = "cockpit-home v1"

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_-]|\.(?!\.|$|lock$)){0,63}")


class Refused(CockpitError):
    """The request is well formed, but doing it would be wrong. Nothing was changed."""


def own_home(named: str | None, instead: str) -> Home:
    """Return the home, if the cockpit runs it. ``instead`` is what to do in a firstmate home."""
    home = find_home(named)
    if not home.own:
        raise Refused(
            f"{home.root} is a firstmate home, which its own scripts run: {instead}. "
            "For a home that the cockpit runs, use cockpit init DIR"
        )
    mark = (read_text(home.root / OWN_HOME_MARK) or "").strip()
    if mark and mark != HOME_FORMAT:
        raise Refused(f"{home.root} was made by a newer cockpit ({mark[:40]}); upgrade this one")
    return home


def refuse_workers(home: Home, action: str) -> None:
    """Let through the captain and this home's first mate, which a secondmate is in its own."""
    agent = speaking_agent()
    in_charge = agent == FIRST_MATE_AGENT or (agent == home.root.name and _is_child(home))
    if agent and not in_charge:
        raise Refused(f"you are the worker on {agent}, and only the first mate may {action}")


def checked_name(name: str, what: str) -> str:
    """Return a name that is safe as a file, a branch and a window."""
    if not _NAME.fullmatch(name) or name == FIRST_MATE_AGENT:
        raise UsageError(
            f"{name!r} cannot be {what}: use up to 64 letters, digits, dots, dashes and "
            f"underscores, starting with a letter or digit, and not {FIRST_MATE_AGENT}"
        )
    return name


def checked_task_id(name: str) -> str:
    """A task has a folder in ``data/``, beside the backlog and the other Markdown records."""
    if name.lower().endswith(".md"):
        raise UsageError(f"{name!r} cannot be a task id: leave out the .md")
    return checked_name(name, "a task id")


def task_record(home: Home, task_id: str) -> Meta:
    meta = read_meta(home, task_id)
    if meta is None:
        running = ", ".join(task_ids(home)) or "none"
        raise Refused(f"there is no task {task_id}; in flight: {running}")
    return meta


def session_started(home: Home) -> Path:
    """Repeats the session lock's process id once that first mate has been given its digest."""
    return home.state / ".session-start-complete"


def crew_folder(home: Home) -> Path:
    """Where worktrees go. Inside the home, a worker would load the first mate's charter too."""
    return home.root.with_name(f"{home.root.name}-crew")


def window_target(home: Home, window: str) -> str:
    """Each home has a tmux session of its own, even when two homes share a name."""
    label = re.sub(r"[^A-Za-z0-9_-]", "", home.root.name)[:24] or "fleet"
    return f"{label}-{zlib.crc32(os.fsencode(home.root)) & 0xFFFFFF:06x}:{window}"


def parent_home(child: Home) -> Home:
    """Return the home above a secondmate's, which is in that home's ``crew_folder``."""
    return home_at(child.root.parent.with_name(child.root.parent.name.removesuffix("-crew")))


def _is_child(home: Home) -> bool:
    above = parent_home(home)
    return above.own and crew_folder(above) == home.root.parent
