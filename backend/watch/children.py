"""Running the user's programs: with no shell, within limits, and ended with all they started."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from backend.core.files import why
from backend.crew.own import AGENT_VARIABLE, FIRST_MATE_AGENT

MAX_OUTPUT_BYTES = 64 << 10

_running: set[int] = set()


class Outcome(NamedTuple):
    code: int | None
    """None if it could not start, or ran out of time."""
    output: str
    """The end of what it printed."""


def run_limited(argv: Sequence[str], folder: Path, seconds: float | None) -> Outcome:
    with tempfile.TemporaryFile() as printed:
        code, trouble = None, ""
        try:
            with started(argv, folder, printed) as child:
                code = child.wait(seconds)
        except subprocess.TimeoutExpired:
            trouble = f"\nstopped after {seconds:g} s"
        except OSError as error:
            trouble = f"cannot run {argv[0]}: {why(error)}"
        printed.seek(max(0, os.fstat(printed.fileno()).st_size - MAX_OUTPUT_BYTES))
        return Outcome(code, (printed.read().decode(errors="replace") + trouble).strip())


@contextmanager
def started(
    argv: Sequence[str], folder: Path, output: IO[bytes] | int
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        argv,
        cwd=folder,
        # It runs unattended, so a cockpit command in it is not the captain's.
        env={**os.environ, AGENT_VARIABLE: FIRST_MATE_AGENT},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as child:
        _running.add(child.pid)
        try:
            yield child
        finally:
            _running.discard(child.pid)
            _end(child.pid)


def end_all() -> None:
    for group in list(_running):
        _end(group)


def exit_on_signals() -> None:
    """Have a hang-up or a request to stop unwind, so that locks and children are let go."""

    def leave(*_: object) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: None)  # A second must not cut the unwinding short.
        sys.exit(0)

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
