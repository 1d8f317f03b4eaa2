"""Process events: sources, and their results, which are stored first and raised until handled."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import UsageError
from backend.core.files import first_line, list_names, read_text, write_atomically
from backend.core.processes import is_alive
from backend.crew.own import Refused, checked_name
from backend.home.events import event_sources, unhandled_results
from backend.home.fields import parse_fields
from backend.home.locks import holder
from backend.home.paths import Home
from backend.watch.queue import queue_wake, waiting_wakes

_STOP_SECONDS = 3


class Source(NamedTuple):
    adapter: str
    """``run``: each run is a result. ``lines``: each line is. ``when``: a watch."""
    argv: tuple[str, ...]


def source_path(home: Home, name: str) -> Path:
    return home.state / "procevent" / f"{name}.source"


def runner_lock(home: Home, name: str) -> Path:
    return home.state / "procevent" / f".{name}.lock"


def result_path(home: Home, name: str, number: int, suffix: str = "result") -> Path:
    return home.state / "procevent-inbox" / f"{name}.{number}.{suffix}"


def register_source(home: Home, name: str, adapter: str, argv: Sequence[str]) -> None:
    path = source_path(home, checked_name(name, "an event source's name"))
    if path.exists():
        raise Refused(f"{name} is already a source; retire it first")
    words = resolved(argv) if adapter != "when" else argv
    path.parent.mkdir(mode=0o700, exist_ok=True)
    lines = (f"adapter={adapter}", f"argc={len(words)}", "argv:", *words)
    write_atomically(path, "".join(f"{line}\n" for line in lines))


def resolved(argv: Sequence[str]) -> list[str]:
    """Return a command with its program's full path, since it runs later and from the home."""
    if not argv:
        raise UsageError("give the command to run")
    if any("\n" in word or "\r" in word for word in argv):
        raise UsageError("an argument cannot hold a line break; put the command in a script")
    if not (program := shutil.which(argv[0])):
        raise Refused(f"{argv[0]} is not a program that can be run")
    return [os.path.abspath(program), *argv[1:]]


def read_source(home: Home, name: str) -> Source | None:
    head, found, words = (read_text(source_path(home, name)) or "").partition("argv:\n")
    adapter = parse_fields(head).get("adapter", "")
    return Source(adapter, tuple(words.split("\n")[:-1])) if found else None


def retire_source(home: Home, name: str) -> None:
    """The watcher then stops its runner. Results stay until they are handled."""
    if name not in event_sources(home):
        raise Refused(f"there is no source {name}; see cockpit event list")
    source_path(home, name).unlink()


def store_result(home: Home, name: str, adapter: str, text: str) -> None:
    """The caller holds ``runner_lock``."""
    folder = result_path(home, name, 0).parent
    folder.mkdir(mode=0o700, exist_ok=True)
    taken = (result_of(file) for file in list_names(folder) if file.endswith(".result"))
    number = 1 + max((n for source, n in taken if source == name), default=0)
    write_atomically(result_path(home, name, number, "adapter"), f"{adapter}\n")
    write_atomically(result_path(home, name, number), f"{text}\n")


def result_of(file_name: str) -> tuple[str, int]:
    """Return the source and the number in a result's name."""
    name, _, number = file_name.removesuffix(".result").rpartition(".")
    return name, int(number) if number.isdecimal() else 0


def mark_handled(home: Home, name: str, number: int) -> bool:
    """Acknowledge a result. Return False if that was done before."""
    if not result_path(home, checked_name(name, "an event source's name"), number).exists():
        raise Refused(f"{name} has no result {number}; see cockpit event list")
    try:
        result_path(home, name, number, "handled").touch(0o600, exist_ok=False)
    except FileExistsError:
        return False
    return True


class Events:
    """Keeps a runner going for each source, and raises each result that is not handled."""

    def __init__(self, home: Home, repeat: float) -> None:
        self._home, self._repeat = home, repeat
        self._runners: dict[str, tuple[Source, subprocess.Popen[bytes]]] = {}
        self._raised: dict[str, float] = {}

    def __call__(self) -> None:
        home = self._home
        sources = {name: read_source(home, name) for name in event_sources(home)}
        for name, (source, runner) in list(self._runners.items()):
            if runner.poll() is not None or sources.get(name) != source:
                self._stop(name)
        self._raise_results()
        for name, wanted in sources.items():
            # A runner can outlive a killed watcher, and then it keeps its source.
            if (
                wanted
                and name not in self._runners
                and not is_alive(holder(runner_lock(home, name)))
            ):
                argv = [sys.executable, "-P", "-m", "backend.watch.runner", str(home.root), name]
                self._runners[name] = wanted, subprocess.Popen(argv, stdin=subprocess.DEVNULL)

    def close(self) -> None:
        for name in list(self._runners):
            self._stop(name)

    def _stop(self, name: str) -> None:
        runner = self._runners.pop(name)[1]
        runner.terminate()
        with suppress(subprocess.TimeoutExpired):
            runner.wait(_STOP_SECONDS)

    def _raise_results(self) -> None:
        home, now = self._home, time.monotonic()
        waiting = unhandled_results(home)
        self._raised = {file: at for file, at in self._raised.items() if file in waiting}
        queued = {wake.key for wake in waiting_wakes(home)} if waiting else set()
        for file in waiting:
            name, number = result_of(file)
            key = f"procevent:{name}:{number}"
            if key in queued:
                self._raised[file] = now
            elif file not in self._raised or now - self._raised[file] >= self._repeat:
                adapter = first_line(result_path(home, name, number, "adapter"))
                queue_wake(home, "check", key, f"procevent {adapter} {name} {number}")
                self._raised[file] = now
