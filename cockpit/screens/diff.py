"""A task's diff. Only the lines in view are ever drawn or highlighted."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from typing import overload

from backend.core.text import counted
from backend.fleet.diff import Diff, FileDiff
from cockpit.background import in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, fitted, joined, on, quoted, span, spread
from cockpit.pane.wrapping import panned
from cockpit.screens.pager import Pager
from cockpit.screens.picker import Choice, Picker

_CHUNK_LINES = 150
_LISTED_FILES = 12
_SIGNS = {"+": ("success", "added"), "-": ("danger", "removed")}


class DiffLines(Sequence[Line]):
    """A summary, then each file's heading and lines."""

    def __init__(self, diff: Diff, width: int, wanted: Callable[[int, int], object]) -> None:
        """``wanted`` is told each file and chunk that is drawn without its colours."""
        self.diff, self.left = diff, 0
        self.coloured: dict[tuple[int, int], list[Line]] = {}
        self._width, self._wanted = width, wanted
        self._head = _summary(diff, width)
        self.starts = [len(self._head)]
        for file in diff.files:
            self.starts.append(self.starts[-1] + len(file.lines) + 2)
        self.texts = ["" for _ in self._head]
        for file in diff.files:
            self.texts += (file.path, *file.lines, "")

    def __len__(self) -> int:
        return self.starts[-1]

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | Sequence[Line]:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        if index < len(self._head):
            return self._head[index]
        number = bisect_right(self.starts, index) - 1
        file, row = self.diff.files[number], index - self.starts[number] - 1
        if row < 0:
            return on(spread(_name(file), _counts(file), self._width), "selection")
        return self._code(number, file, row) if row < len(file.lines) else ()

    def _code(self, number: int, file: FileDiff, row: int) -> Line:
        text = file.lines[row]
        if text.startswith(("@", "\\")):
            return (quoted(text, "accent" if text[0] == "@" else "muted"),)
        chunk, within = divmod(row, _CHUNK_LINES)
        if (number, chunk) in self.coloured:
            code = self.coloured[number, chunk][within]
        else:
            self._wanted(number, chunk)
            code = (span(text[1:].expandtabs(4)),)
        role, wash = _SIGNS.get(text[:1], ("muted", ""))
        line = (span(f"{text[:1]:2}", role, BOLD), *panned(code, self._width - 2, self.left).line)
        return on(fitted(line, self._width), wash) if wash else line


class DiffScreen(Pager):
    def __init__(self, task_id: str, read: Callable[[], Diff]) -> None:
        read = cache(read)
        super().__init__(
            f"Diff of {task_id}", lambda width: DiffLines(read(), width, self._colour), slow=True
        )
        self._asked: set[tuple[int, int]] = set()

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return super().wanted_size(width, height)[0], height

    def laid_out(self) -> None:
        self._asked.clear()

    def _colour(self, number: int, chunk: int) -> None:
        lines = self.lines
        if (number, chunk) in self._asked or not isinstance(lines, DiffLines):
            return
        self._asked.add((number, chunk))
        file = lines.diff.files[number]
        rows = file.lines[chunk * _CHUNK_LINES : (chunk + 1) * _CHUNK_LINES]

        def work() -> list[Line]:
            from cockpit.paint.highlight import highlighted

            code = ["" if row.startswith(("@", "\\")) else row[1:] for row in rows]
            return highlighted(code, path=file.path)

        def take(coloured: list[Line]) -> None:
            lines.coloured[number, chunk] = coloured
            self.sheet.redraw()

        in_background(self, work, take)

    def border(self) -> Border:
        border, lines = super().border(), self.lines
        if not isinstance(lines, DiffLines) or self.top < lines.starts[0] or not lines.diff.files:
            return border
        files = lines.diff.files
        number = min(bisect_right(lines.starts, self.top), len(files))
        place = quoted(f"{files[number - 1].path} · {number} of {len(files)}", "muted")
        return border._replace(top_right=(place,))

    def hints(self) -> Sequence[tuple[str, str]]:
        return [*super().hints(), ("] [", "file"), ("f", "files"), ("→ ←", "pan")]

    def text_at(self, index: int) -> str:
        lines = self.lines
        return lines.texts[index] if isinstance(lines, DiffLines) else super().text_at(index)

    def other_key(self, key: str) -> None:
        lines = self.lines
        if not isinstance(lines, DiffLines) or not lines.diff.files:
            return
        starts = lines.starts[:-1]
        if key in ("]", "tab"):
            self.top = starts[min(bisect_right(starts, self.top), len(starts) - 1)]
        elif key in ("[", "shift+tab"):
            self.top = [0, *starts][bisect_left(starts, self.top)]
        elif key in ("right", "left", "→"):
            lines.left = max(0, lines.left + (-40 if key == "left" else 40))
        elif key == "f":
            pairs = zip(starts, lines.diff.files, strict=True)
            choices = [Choice(at, file.path, _name(file), _counts(file)) for at, file in pairs]
            self.app.push_screen(Picker("Files", choices), self._go_to)

    def _go_to(self, top: int | None) -> None:
        self.top = self.top if top is None else top
        self.sheet.redraw()

    def clicked(self, x: int, y: int) -> None:
        lines, number = self.lines, self.top + y - 2
        if isinstance(lines, DiffLines) and 0 <= number < min(_LISTED_FILES, len(lines.diff.files)):
            self.top = lines.starts[number]


def _summary(diff: Diff, width: int) -> list[Line]:
    facts = (counted(diff.commits, "commit"), counted(len(diff.files), "file"))
    against = quoted(f"{diff.branch or 'HEAD'} against {diff.base}", "text", BOLD)
    totals = joined([(against,), *((span(fact, "muted"),) for fact in facts)])
    lines = [spread(totals, _counts(diff), width), ()]
    lines += [spread(_name(file, 0), _counts(file), width) for file in diff.files[:_LISTED_FILES]]
    if len(diff.files) > _LISTED_FILES:
        lines.append(
            (span(f" and {len(diff.files) - _LISTED_FILES:,} more; f lists them", "muted"),)
        )
    if diff.omitted:
        lines.append((span(f"Too large to show: {diff.omitted}.", "danger"),))
    return [*lines, () if diff.files else (span("Nothing has changed yet.", "muted"),)]


def _name(file: FileDiff, flags: int = BOLD) -> Line:
    change = f"renamed from {file.old_path}" if file.old_path else file.change
    notes = "; ".join(note for note in (change, file.note) if note not in ("", "modified"))
    return (span(" "), quoted(file.path, "text", flags), span("  "), quoted(notes, "muted"))


def _counts(changed: Diff | FileDiff) -> Line:
    return (span(f"+{changed.added:,} ", "success"), span(f"-{changed.removed:,} ", "danger"))
