"""Finding text in every status log, report, brief and pane history."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import PaneGone, TmuxError, Unreadable
from backend.core.files import list_names, open_regular, why
from backend.core.text import one_line
from backend.fleet.history import logged_tasks
from backend.fleet.snapshot import FIRST_MATE, Snapshot
from backend.home.paths import TASK_ID
from backend.home.tail import blocks
from backend.tmux.capture import history_text
from backend.tmux.runner import Tmux

MAX_HITS_PER_SOURCE = 100

_BEFORE_CHARS = 60
_EXCERPT_CHARS = 240


class Hit(NamedTuple):
    source: str
    """``log``, ``report``, ``brief`` or ``pane``."""
    task: str
    line: int
    """Counted from 1 in the file, or in ``history_text``. 0 where the source could not be read."""
    text: str
    """The line around the match, safe to print; or why the source could not be read."""
    start: int = 0
    end: int = 0
    """Where the match is in ``text``."""
    more: bool = False
    """Earlier lines of this source match too, and are left out."""


def search_fleet(
    snapshot: Snapshot, tmux: Tmux, query: str, cancelled: Callable[[], bool] = lambda: False
) -> Iterator[Hit]:
    """Yield the lines that hold ``query``, in any case, each source's last first.

    ``cancelled`` is asked about every millisecond, also while nothing matches.
    """
    home, needle = snapshot.home, query.strip().casefold()
    if not needle:
        return
    logged, documented = [], []
    with suppress(Unreadable):  # The snapshot lists it as a problem.
        logged = logged_tasks(home)
    with suppress(Unreadable):
        documented = sorted(filter(TASK_ID.fullmatch, list_names(home.data)))
    for source, task, path in (
        *(("log", task, home.task_file(task, "status")) for task in logged),
        *(("report", task, home.report(task)) for task in documented),
        *(("brief", task, home.brief(task)) for task in documented),
    ):
        if cancelled():
            return
        try:
            yield from _hits(source, task, _pieces(path, source != "log"), needle, cancelled)
        except Unreadable as error:
            yield Hit(source, task, 0, f"not searched: {path.name} {error.reason}")
    for agent in (FIRST_MATE, *snapshot.tasks):
        if (endpoint := snapshot.endpoint(agent)) and endpoint.pane and not cancelled():
            try:
                yield from _hits(
                    "pane", agent, [history_text(tmux, endpoint.pane)], needle, cancelled
                )
            except PaneGone:
                continue
            except TmuxError as error:
                yield Hit("pane", agent, 0, f"not searched, nor any later pane: {error}")
                return


def _pieces(path: Path, follow_links: bool) -> Iterator[str]:
    try:
        if file := open_regular(path, follow_links=follow_links):
            with file:
                for block in blocks(file, 0):
                    yield block.data.decode(errors="replace")
    except OSError as error:
        raise Unreadable(path, why(error)) from error


def _hits(
    source: str, task: str, pieces: Iterable[str], needle: str, cancelled: Callable[[], bool]
) -> Iterator[Hit]:
    """Only the last pieces that match are split into lines, so a common word costs no more."""
    matching: deque[tuple[int, str]] = deque(maxlen=MAX_HITS_PER_SOURCE + 1)
    first_line = 1
    for piece in pieces:
        if cancelled():
            return
        if needle in piece.casefold():
            matching.append((first_line, piece))
        first_line += piece.count("\n")
    found: list[Hit] = []
    for first_line, piece in reversed(matching):
        for number, line in reversed(list(enumerate(piece.split("\n"), first_line))):
            if needle in line.casefold():
                if len(found) == MAX_HITS_PER_SOURCE:
                    yield from (*found[:-1], found[-1]._replace(more=True))
                    return
                found.append(Hit(source, task, number, *_excerpt(line, needle)))
        if cancelled():
            return
    yield from found


def _excerpt(line: str, needle: str) -> tuple[str, int, int]:
    text, needle = one_line(line).removeprefix("\ufeff"), one_line(needle)
    folded = text.casefold()
    start = folded.find(needle)
    end = start + len(needle)
    if start < 0:  # It matched inside an escape sequence.
        start = end = 0
    elif len(folded) != len(text):  # Folding made "ss" of "ß".
        places = [n for n, character in enumerate(text) for _ in character.casefold()]
        start, end = places[start], places[end - 1] + 1
    if start > _BEFORE_CHARS and len(text) > _EXCERPT_CHARS:
        cut = start - _BEFORE_CHARS
        text, start, end = f"…{text[cut + 1 :]}", start - cut, end - cut
    limit = max(_EXCERPT_CHARS, end)
    return text[:limit] + "…" * (len(text) > limit), start, end
