"""Whether an agent's input area is empty or holds a draft."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from backend.core.harnesses import harness_named, harness_table
from backend.core.screen.composer_shapes import SHELL_GLYPHS, Shape, shape_at
from backend.core.screen.footer import shows_busy
from backend.core.screen.ghost import without_ghosts, without_styles
from backend.core.text import INVISIBLE_MARK

RULED_HARNESSES = ("pi", "pi-signed")
"""Those whose composer is bare rows between two rules."""

_PLACEHOLDER = re.compile(
    r"Type a message\.\.\.|Plan, search, build anything|Add a follow-up|Ask anything\.\.\..*",
    re.IGNORECASE,
)
_REVERSE_VIDEO = re.compile(r"\x1b\[(?:\d+;)?7m")
_MODE_ROW = ("Build · ", "Plan · ", "Build  ", "Plan  ")
_MAX_RULED_ROWS = 8
_BLANKS = f" {INVISIBLE_MARK}"  # A screen can keep the mark after its message has gone.


class Composer(NamedTuple):
    verdict: str = "unknown"
    """Firstmate's: ``empty``, ``pending``, ``pending-unproven`` or ``unknown``."""
    draft: str = ""
    """What has been typed, as far as it shows. It is read even where the verdict is unknown."""
    rows: range = range(0)
    """The rows that it occupies, frame included; none if no composer was found."""

    @property
    def clear(self) -> bool:
        return bool(self.rows) and not self.draft


def prompt_glyphs() -> str:
    return "".join(harness.glyph for harness in harness_table().values())


def read_composer(rows: Sequence[str], cursor_y: int, harness_name: str) -> Composer:
    """Read the composer that holds the cursor. ``rows`` keep their colour sequences."""
    texts, glyphs = [without_styles(row) for row in rows], prompt_glyphs()
    harness = harness_named(harness_name)
    shape = shape_at(texts, cursor_y, glyphs) if 0 <= cursor_y < len(rows) else None
    if shape is None and harness.name == "cursor":
        shape = _lowest_shape(texts, glyphs)
    if shape is None:
        return Composer()
    lines, suggested = _typed_lines(rows, texts, shape, glyphs)
    draft = "\n".join(lines).strip()
    verdict = "pending" if draft or suggested else "empty"
    if shape.kind == "box" and _is_ambiguous(texts, shape, lines):
        verdict = "pending-unproven" if draft else "unknown"
    elif shape.kind == "rules":
        readable = harness.name in RULED_HARNESSES and len(shape.inner) <= _MAX_RULED_ROWS
        if not readable or (not draft and shows_busy(rows, [harness])):
            verdict = "unknown"
    elif shape.kind == "loose":
        verdict = "unknown"
    elif shape.kind == "glyph":
        top = shape.inner.start
        if not without_ghosts(rows[top]).strip() and texts[top].strip()[1:]:
            verdict = "unknown"
    return Composer(verdict, draft, shape.outer)


def _lowest_shape(texts: Sequence[str], glyphs: str) -> Shape | None:
    """For a harness that parks the terminal's cursor away from its composer."""
    for y in reversed(range(len(texts))):
        if texts[y].lstrip().startswith(tuple(SHELL_GLYPHS)):
            return None
        if shape := shape_at(texts, y, glyphs):
            return shape
    return None


def _typed_lines(
    rows: Sequence[str], texts: Sequence[str], shape: Shape, glyphs: str
) -> tuple[list[str], bool]:
    """Return each row's typed text, and whether the cursor lights one cell of a suggestion."""
    lines: list[str] = []
    suggested = False
    for y in shape.inner:
        start, end = _text_span(texts[y], shape, y == shape.inner.start, glyphs)
        shown, typed = texts[y][start:end].strip(), without_ghosts(rows[y])[start:end].strip()
        if not typed.strip(_BLANKS):
            typed = ""
        hint = bool(_PLACEHOLDER.fullmatch(shown.strip(_BLANKS)))
        if shape.kind == "bar":
            is_hint = hint and bool(lines) and not any(lines)
            if is_hint or (y == shape.inner[-1] and shown.startswith(_MODE_ROW)):
                typed = ""
        elif hint and len(typed) < len(shown):
            typed = ""
        elif len(typed) == 1 < len(shown) and _REVERSE_VIDEO.search(rows[y]):
            before_cursor = without_ghosts(_REVERSE_VIDEO.split(rows[y])[0])[start:]
            if not before_cursor.strip():
                typed, suggested = "", True
        lines.append(typed)
    return lines, suggested


def _text_span(text: str, shape: Shape, first: bool, glyphs: str) -> tuple[int, int]:
    """Return where a row's text lies, inside its frame and after any prompt."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if shape.kind == "bar":
        return start + 1, end
    if shape.kind == "box":
        start, end = end - 1 - len(text[start + 1 : end - 1].lstrip()), end - 1
        return start + text.startswith(tuple(glyphs + SHELL_GLYPHS), start), end
    # Pi draws no prompt, but other harnesses put one between the same two rules.
    return start + (first and text.startswith(tuple(glyphs + ">"), start)), end


def _is_ambiguous(texts: Sequence[str], box: Shape, lines: Sequence[str]) -> bool:
    framed = [texts[y].rstrip() for y in box.outer]
    outlines = {(len(row), len(row.lstrip())) for row in framed}
    titled = len(set(framed[0].strip()[1:-1])) > 1
    return len(outlines) > 1 or titled or not all(map(str.isascii, lines))
