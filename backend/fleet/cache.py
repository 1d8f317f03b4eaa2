"""Parsed files, kept until they change, and the list of those that could not be read."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from backend.core.errors import Unreadable
from backend.core.files import read_text
from backend.fleet.snapshot import Problem


class FileCache:
    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}
        self._problems: dict[str, str] = {}

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(Problem(*pair) for pair in sorted(self._problems.items()))

    def parsed[Value](self, path: Path, parse: Callable[[str], Value]) -> Value | None:
        """Return a parsed file; None if it is absent or a problem. ``parse`` raises ValueError."""

        def load() -> Value | None:
            text = read_text(path)
            return None if text is None else parse(text)

        return self.loaded(path, load)

    def loaded[Value](self, path: Path, load: Callable[[], Value]) -> Value | None:
        """Return what ``load`` gave, calling it again only if the file has changed."""
        name = str(path)
        try:
            stat = os.stat(name)
            signature: object = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        except FileNotFoundError, NotADirectoryError:
            self.forget([name])
            return None
        except OSError as error:
            signature = error.errno
        entry = self._entries.get(name)
        if entry is None or entry[0] != signature or name in self._problems:
            entry = (signature, None)
            with self.reporting(path):
                entry = (signature, load())
            self._entries[name] = entry
        value: Value | None = entry[1]
        return value

    def forget(self, paths: Iterable[str]) -> None:
        """Drop what is known of files. Two writes in one clock tick can look like none."""
        for path in paths:
            self._entries.pop(path, None)
            self._problems.pop(path, None)

    @contextmanager
    def reporting(self, subject: Path) -> Iterator[None]:
        """List a failed read as a problem and carry on, so that one file hides no other."""
        self._problems.pop(str(subject), None)
        try:
            yield
        except Unreadable as error:
            other = "" if error.path.name == subject.name else f"{error.path.name} "
            self._problems[str(subject)] = other + error.reason
        except ValueError as error:
            self._problems[str(subject)] = str(error)
