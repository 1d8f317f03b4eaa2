"""The one family of errors. A message says what failed, why, and what to do next."""

from pathlib import Path


class CockpitError(Exception):
    """A failure to show to the captain as it stands, with no traceback."""


class UsageError(CockpitError):
    """The request itself is malformed."""


class SettingsError(CockpitError):
    """A file that the user edits holds a bad value."""

    def __init__(self, path: Path, key: str, fix: str) -> None:
        super().__init__(f"{path}: {key}: {fix}" if key else f"{path}: {fix}")


class NoHome(CockpitError):
    """No home was named or found."""


class Unreadable(CockpitError):
    """A file exists but cannot be read."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"cannot read {path}: {reason}")
        self.path = path
        self.reason = reason


class LockBusy(CockpitError):
    """Another process held a lock for longer than we wait."""


class TmuxError(CockpitError):
    """tmux refused a command."""


class NoTmuxServer(TmuxError):
    """Nothing listens on the socket."""


class TmuxTimeout(TmuxError):
    """The server did not answer. The command may still run."""


class PaneGone(TmuxError):
    """The pane is closed, or its id now belongs to something else. Nothing was done."""
