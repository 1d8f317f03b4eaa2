"""Saving the log, or a pane's history, to a file. Calm leaves nothing out of either."""

import os
from collections.abc import Iterable
from pathlib import Path

from backend.core.errors import CockpitError, UsageError
from backend.core.files import why
from backend.core.text import plain
from backend.fleet.entries import entry_text, entry_time
from backend.fleet.history import stream_log
from backend.fleet.snapshot import Entry
from backend.home.paths import Home
from backend.tmux.capture import history_text
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux


def export_log(
    home: Home, name: str | Path, task: str | None = None, extra: Iterable[Entry] = ()
) -> Path:
    """Write one task's log or the fleet's to a new file, and return where that is."""
    entries = stream_log(home, task, extra)
    return _write_new(name, (f"{entry_time(entry)}  {entry_text(entry)}" for entry in entries))


def export_pane(tmux: Tmux, pane: PaneRef, name: str | Path) -> Path:
    return _write_new(name, [plain(history_text(tmux, pane))])


def _write_new(name: str | Path, lines: Iterable[str]) -> Path:
    if not str(name).strip() or "\0" in str(name):
        raise UsageError("name a file to write")
    path = Path(os.path.abspath(os.path.expanduser(name)))
    try:
        fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with open(fd, "w", encoding="utf-8", errors="replace") as file:
                file.writelines(f"{line}\n" for line in lines)
        except BaseException:
            path.unlink()  # Half a log would pass for the whole.
            raise
    except FileExistsError:
        raise CockpitError(f"{path} already exists; choose another name") from None
    except OSError as error:
        raise CockpitError(f"cannot write {path}: {why(error)}") from error
    return path
