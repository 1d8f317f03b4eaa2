"""Changing an own home's backlog, one row at a time. Every other line stays as it was."""

import base64
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from backend.core.files import read_text, write_atomically
from backend.core.text import one_line
from backend.home.backlog import parse_backlog, section_named, utc_date
from backend.home.backlog_row import ENCODED_REASON, Row, parse_row
from backend.home.locks import locked
from backend.home.paths import Home

EMPTY = "# Backlog\n\n## In flight\n\n## Queued\n\n## Done\n"
MAX_TITLE_CHARS = 90

_HEADINGS = {"in_flight": "## In flight", "queued": "## Queued", "done": "## Done"}


def backlog_path(home: Home) -> Path:
    return home.data / "backlog.md"


def find_row(home: Home, task_id: str) -> Row | None:
    return Backlog(read_text(backlog_path(home)) or EMPTY).row(task_id)


@contextmanager
def editing(home: Home) -> Iterator[Backlog]:
    with locked(home.state / ".backlog.lock"):
        backlog = Backlog(read_text(backlog_path(home)) or EMPTY)
        yield backlog
        write_atomically(backlog_path(home), "\n".join(backlog.lines) + "\n")


class Backlog:
    def __init__(self, text: str) -> None:
        self.lines = text.rstrip("\n").split("\n")

    def row(self, task_id: str) -> Row | None:
        """Return a task's row: one that is not done, if it has several."""
        rows = [row for row in parse_backlog("\n".join(self.lines)) if row.id == task_id]
        return min(rows, key=lambda row: row.state == "done", default=None)

    def add(self, task_id: str, text: str, blocked_by: Sequence[str] = ()) -> None:
        """Queue a row whose title is the start of ``text``."""
        blockers = "".join(f" blocked-by: {blocker}" for blocker in blocked_by)
        since = f"(since {utc_date(time.time())})"
        self._insert("queued", [f"- [ ] {task_id} - {title_of(text)}{blockers} {since}"])

    def move(self, task_id: str, state: str) -> None:
        start, end = self._span(task_id)
        head, *body = self.lines[start:end]
        del self.lines[start:end]
        box = "[x]" if state == "done" else "[ ]"
        self._insert(state, [re.sub(r"(?<=^[-*+] )\[[ xX]\]", box, head), *body])

    def tag(self, task_id: str, name: str, value: str) -> None:
        """Set a ``(name: value)`` tag. An empty value removes it."""
        at = self._span(task_id)[0]
        old = re.compile(rf"\s*\(\s*{name}:(?:[^()]|\([^()]*\))*\)", re.IGNORECASE)
        line = old.sub("", self.lines[at]).rstrip()
        if name == "hold" and parse_row(f"- [ ] a - b (hold: {value})", "").hold_reason != value:
            value = ENCODED_REASON + base64.b64encode(value.encode()).decode()
        self.lines[at] = f"{line} ({name}: {value})" if value else line

    def note(self, task_id: str, text: str) -> None:
        end = self._span(task_id)[1]
        self.lines[end:end] = [f"  {line}" for line in text.split("\n") if line.strip()]

    def forget_notes(self, task_id: str, opening: str) -> None:
        start, end = self._span(task_id)
        block = self.lines[start:end]
        self.lines[start:end] = [line for line in block if not line.strip().startswith(opening)]

    def finish(self, task_id: str, verb: str, evidence: str = "") -> None:
        """Close a row as ``merged``, ``reported`` or ``done``, with a PR, report or note."""
        at = self._span(task_id)[0]
        head, opener, tags = self.lines[at].partition(" (since ")
        words = (f"{head} {evidence}".rstrip(), opener, tags, f" ({verb} {utc_date(time.time())})")
        self.lines[at] = "".join(words)
        self.move(task_id, "done")

    def _span(self, task_id: str) -> tuple[int, int]:
        row = self.row(task_id)
        if row is None:
            raise LookupError(task_id)
        end = row.line + 1
        for at in range(end, len(self.lines)):
            if self.lines[at].strip():
                if not self.lines[at][0].isspace():
                    break
                end = at + 1
        return row.line, end

    def _insert(self, state: str, block: list[str]) -> None:
        headings = [at for at, line in enumerate(self.lines) if re.match(r"##\s", line)]
        start = next((at for at in headings if section_named(self.lines[at]) == state), None)
        if start is None:
            self.lines += ["", _HEADINGS[state], *block]
            return
        end = next((at for at in headings if at > start), len(self.lines))
        while not self.lines[end - 1].strip():
            end -= 1
        self.lines[end:end] = block


def title_of(text: str) -> str:
    """Return the first sentence of a request, with nothing in it that would read as a tag."""
    title = one_line(re.split(r"(?<=\w\w)[.!?]\s|\n", text.strip())[0]).rstrip(".")
    if len(title) > MAX_TITLE_CHARS:
        title = title[:MAX_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
    title = re.sub(r"(?i)blocked-by:", "blocked by", title)
    tagged = r"(?i)[(,]\s*(repo:|kind:|priority:|hold\S*:|(since|merged|reported|done)\b)"
    if re.search(tagged, title) or title.count("(") != title.count(")"):
        title = title.translate(str.maketrans("(),", "[];"))
    return title or "Untitled"
