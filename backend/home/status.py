"""``state/<id>.status``: a task's append-only log, folded into what is true now."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import append_line, open_regular, why
from backend.home.capabilities import Rules
from backend.home.paths import TASK_ID, Home
from backend.home.status_line import FINISHING, OPENING, Event, format_event, parse_event
from backend.home.tail import Block, Position, blocks, line_at, lines_backward, position_at

# Only lines that can change the fold are decoded, so a log of any size costs a few scans.
_FOLDED_LINE = re.compile(
    rb"\n(?=[\xef \t\[nbrcdfp])(?:\xef\xbb\xbf)?[ \t]*(?:\[at=[^\]\n]{0,64}\][ \t]*)?"
    rb"(?:needs-decision|blocked|resolved|captain-held|done|failed|paused)"
)
_PR_URL = re.compile(r"https?://[^\s)\"]{1,500}/pull/\d+")
_CORR = re.compile(rb"corr=([0-9a-f]{16})")
_FROM_CORR = re.compile(rb"corr=.*")


class StatusLog(NamedTuple):
    last: Event = Event()
    """The last non-blank line; in a later home, the last one that is not prose."""
    declared: Event = Event()
    """The same, passing over ``resolved`` lines."""
    opened: Mapping[str, Event] = {}
    pause: Event | None = None
    """The last ``paused`` line, until its own key is resolved."""
    finished_offset: int = -1
    pr_url: str = ""
    replies: Mapping[str, Event] = {}
    """For each correlation id, the first line that answers it."""
    modified: float | None = None

    def decisions(self, *, finish_closes: bool = False) -> tuple[Event, ...]:
        """Return the open decisions, oldest first."""
        since = self.finished_offset if finish_closes else -1
        return tuple(event for event in self.opened.values() if event.offset > since)

    @property
    def standing_pause(self) -> Event | None:
        return self.pause if self.pause == self.declared else None


class StatusReader:
    """Follows one log. Each read costs only what was appended since the last."""

    def __init__(self, path: Path, rules: Rules) -> None:
        self._path = path
        self._stamped = rules.stamped
        self._position = Position()
        self._folded = StatusLog()

    def read(self) -> StatusLog:
        file = open_regular(self._path, follow_links=False)
        if file is None:
            self._position, self._folded = Position(), StatusLog()
            return self._folded
        try:
            with file:
                if not self._position.holds_in(file):
                    self._position, self._folded = Position(), StatusLog()
                log, tables = self._folded, None
                for block in blocks(file, self._position.offset):
                    if tables is None or not block.finished:  # What was handed out never changes.
                        tables = dict(log.opened), dict(log.replies)
                    log = _fold(log, block, self._stamped, *tables)
                    if block.finished:  # An unfinished line counts, but is read again next time.
                        self._position, self._folded = position_at(file, block.end), log
                return log._replace(modified=os.fstat(file.fileno()).st_mtime)
        except OSError as error:
            raise Unreadable(self._path, why(error)) from error


def is_task_log(name: str) -> bool:
    """Whether ``<name>.status`` is a task's. One in a remote secondmate's home is its parent's."""
    return name != "parent-replies" and bool(TASK_ID.fullmatch(name))


def read_status(home: Home, task_id: str, rules: Rules) -> StatusLog:
    return StatusReader(home.task_file(task_id, "status"), rules).read()


def open_decisions(log: StatusLog, kind: str, rules: Rules) -> tuple[Event, ...]:
    """Return what is open for a task of this kind. A log with no task record has no kind."""
    return log.decisions(finish_closes=rules.finish_closes and kind in ("ship", "scout"))


def append_status(
    home: Home, task_id: str, verb: str, note: str, *, key: str = "", at: int | None = None
) -> None:
    append_line(home.task_file(task_id, "status"), format_event(verb, note, key=key, at=at))


def _fold(
    log: StatusLog, block: Block, stamped: bool, opened: dict[str, Event], replies: dict[str, Event]
) -> StatusLog:
    """``opened`` and ``replies`` are changed in place: a copy a block would be quadratic."""
    data = block.data

    def event_at(index: int) -> Event:
        start, line = line_at(data, index)
        return parse_event(line, stamped=stamped, offset=block.start + start)

    pause, finished = log.pause, log.finished_offset
    for match in _FOLDED_LINE.finditer(b"\n" + data):
        event = event_at(match.start())
        if event.verb in FINISHING:
            finished = event.offset
        elif event.verb == "paused":
            pause = event
        elif event.key and event.moves_its_key:
            opened.pop(event.key, None)
            if event.verb in OPENING:
                opened[event.key] = event
            elif pause and pause.key == event.key:
                pause = None

    for match in _FROM_CORR.finditer(data) if b"corr=" in data else ():
        if fresh := {corr.decode() for corr in _CORR.findall(match[0])}.difference(replies):
            event = event_at(match.start())
            if "pending-reply-missed" not in event.raw:
                replies.update(dict.fromkeys(sorted(fresh), event))

    last, declared = _latest(log, block, stamped)
    pr_url = log.pr_url or next(_pr_urls(data), "")
    return StatusLog(last, declared, opened, pause, finished, pr_url, replies)


def _latest(log: StatusLog, block: Block, stamped: bool) -> tuple[Event, Event]:
    last = prose = None
    for start, line in lines_backward(block.data):
        event = parse_event(line, stamped=stamped, offset=block.start + start)
        if stamped and event.is_prose:
            prose = prose or event
            continue
        last = last or event
        if event.verb != "resolved":
            return last, event
    # With no event at all, the last line stands.
    return last or (prose if log.last.is_prose else None) or log.last, log.declared


def _pr_urls(data: bytes) -> Iterator[str]:
    index = data.find(b"/pull/")
    while index >= 0:
        if match := _PR_URL.search(line_at(data, index)[1]):
            yield match[0]
        end = data.find(b"\n", index)
        index = -1 if end < 0 else data.find(b"/pull/", end)
