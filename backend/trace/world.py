"""What a claim is judged on: the home's records, and what the driver has seen since a say."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import list_names, read_text
from backend.home.meta import Meta, parse_meta, task_ids
from backend.home.paths import Home
from backend.home.supervision import session_lock
from backend.tmux.runner import Tmux
from backend.trace.remote import Remote


class Span(NamedTuple):
    start: float
    end: float | None = None


@dataclass
class Logbook:
    """What only an eye that was there at the time can know. Times are the world's clock."""

    task_ids: set[str] = field(default_factory=set)
    rests: list[Span] = field(default_factory=list)
    """Of the first mate. The last is open while it rests."""
    turns_begun: int = 0
    in_turn: bool = False
    dispatched_at: float | None = None
    done_at: float | None = None


class Baseline(NamedTuple):
    lock: str = ""
    deliveries: tuple[str, ...] = ()
    remote_tip: str = ""
    turns_begun: int = 0


@dataclass
class World:
    home: Home
    tmux: Tmux
    seed: str = ""
    """The one commit of the seeded project."""
    remote: Remote | None = None
    logbook: Logbook = field(default_factory=Logbook)
    since: Baseline = field(default_factory=Baseline)
    clock: Callable[[], float] = time.monotonic

    def take_baseline(self) -> None:
        tip = self.remote.tip(fresh=True) if self.remote else ""
        self.since = Baseline(self.lock(), self._deliveries(), tip, self.logbook.turns_begun)

    def lock(self) -> str:
        return text_of(session_lock(self.home)).strip()

    def records(self) -> dict[str, Meta]:
        texts = {id_: _read(self.home.task_file(id_, "meta")) for id_ in self._task_ids()}
        return {id_: parse_meta(text) for id_, text in texts.items() if text is not None}

    def state_texts(self, suffix: str) -> list[str]:
        state = self.home.state
        return [text_of(state / n) for n in names_in(state) if n.endswith(suffix) and n[0] != "."]

    def reports(self) -> list[str]:
        return [text_of(self.home.report(name)) for name in names_in(self.home.data)]

    def new_deliveries(self) -> list[str]:
        """The log is trimmed by bytes, so a changed first line may be half of an old one."""
        lines, before = self._deliveries(), self.since.deliveries
        trimmed = bool(before) and lines[:1] != before[:1]
        return list((Counter(lines[trimmed:]) - Counter(before)).elements())

    def _deliveries(self) -> tuple[str, ...]:
        text = text_of(self.home.state / ".watch-deliveries.log")
        return tuple(filter(None, text.split("\n")))

    def _task_ids(self) -> list[str]:
        with suppress(Unreadable):
            return task_ids(self.home)
        return []


def text_of(path: Path) -> str:
    """A file that cannot be read counts as absent."""
    return _read(path) or ""


def names_in(folder: Path) -> list[str]:
    with suppress(Unreadable):
        return list_names(folder)
    return []


def _read(path: Path) -> str | None:
    with suppress(Unreadable):
        return read_text(path)
    return None
