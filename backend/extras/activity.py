"""What each extra last did and how it last failed, kept outside the home."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError, Unreadable, UsageError
from backend.core.files import first_line, modified
from backend.core.settings import write_private
from backend.core.text import one_line
from backend.extras.environment import Off
from backend.home.paths import Home

_MAX_CHARS = 500


class Moment(NamedTuple):
    text: str = ""
    at: float | None = None


def last_activity(home: Home, extra: str) -> Moment:
    return moment_in(_path(home, extra, "activity"))


def last_error(home: Home, extra: str) -> Moment:
    return moment_in(_path(home, extra, "error"))


def moment_in(path: Path) -> Moment:
    try:
        return Moment(one_line(first_line(path))[:_MAX_CHARS], modified(path))
    except Unreadable as error:
        return Moment(one_line(str(error)), time.time())


def note_activity(home: Home, extra: str, text: str) -> None:
    _write(_path(home, extra, "activity"), text)


def note_error(home: Home, extra: str, error: Exception) -> None:
    _write(_path(home, extra, "error"), str(error))


@contextmanager
def noting_errors(home: Home, extra: str) -> Iterator[None]:
    try:
        yield
    except Off, UsageError:
        raise
    except (CockpitError, OSError) as error:
        note_error(home, extra, error)
        raise


def _write(path: Path, text: str) -> None:
    with suppress(OSError):  # A full disk must not turn a sent message into a failure.
        write_private(path, one_line(text)[:_MAX_CHARS] + "\n", durable=False)


def _path(home: Home, extra: str, what: str) -> Path:
    return home.private / "extras" / f"{extra}.{what}"
