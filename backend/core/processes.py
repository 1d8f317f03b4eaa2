"""Looking at other processes, through the options of ``ps`` that Linux and macOS share."""

import os
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from backend.core.errors import CockpitError


class Process(NamedTuple):
    pid: int
    parent: int
    tty: str
    """Its terminal's path, or empty."""
    foreground: bool
    command_line: str


def is_alive(pid: int) -> bool:
    if not 0 < pid < 1 << 31:
        return False
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except ProcessLookupError:
        return False
    return True


def parse_pid(text: str) -> int:
    """Return the process id that a record holds, or 0."""
    text = text.strip()
    return int(text) if text.isascii() and text.isdigit() and len(text) < 11 else 0


def process(pid: int) -> Process | None:
    return next(iter(_listed("-p", str(pid))), None) if is_alive(pid) else None


def processes_on(ttys: Iterable[str]) -> list[Process]:
    """Return every process whose terminal is one of ``ttys``."""
    # ps rejects the whole list if one terminal has gone.
    names = ",".join(tty.removeprefix("/dev/") for tty in ttys if os.path.exists(tty))
    return _listed("-t", names) if names else []


def identity(pid: int) -> str:
    """Return firstmate's name for a process, which a reused id does not share; empty if dead."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            started = stat.read().rpartition(b")")[2].split()[19].decode()
            command = line.read().hex()
    except OSError:
        return _ps("-p", str(pid), "-o", "lstart=", "-o", "command=").strip()
    return f"linux-starttime={started} cmdline-hex={command}" if command else ""


def _listed(*selection: str) -> list[Process]:
    columns = [f"-o{name}=" for name in ("pid", "ppid", "tty", "stat", "args")]
    found = []
    for row in _ps("-ww", *selection, *columns).split("\n"):
        fields = row.split(None, 4)
        if len(fields) == 5 and not fields[3].startswith("Z"):
            pid, parent, tty, state, command_line = fields
            path = "" if tty.startswith("?") else f"/dev/{tty}"
            found.append(Process(int(pid), int(parent), path, "+" in state, command_line))
    return found


def _ps(*arguments: str) -> str:
    try:
        done = subprocess.run(
            ["ps", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={"PATH": os.environ.get("PATH", "") + ":/bin:/usr/bin", "LC_ALL": "C"},
            timeout=5,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CockpitError(f"cannot run ps (its package is procps): {error}") from error
    return done.stdout.decode(errors="replace")
