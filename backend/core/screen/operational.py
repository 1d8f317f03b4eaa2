"""Finding firstmate's operational messages in a pane, for calm to fold. When unsure, it finds none.

A message is known by its opening words, where a harness would draw the start of an input: after
a prompt glyph, beside a bar, or bare. How far it runs depends on which of those it is.
"""

import re
from collections.abc import Sequence

from backend.core.harnesses import harness_named
from backend.core.screen.composer import RULED_HARNESSES, read_composer
from backend.core.screen.composer_shapes import EDGES, INPUT_GLYPHS, REPLY_BULLETS, RESULT_GLYPHS
from backend.core.screen.dialog import read_dialog
from backend.core.text import INVISIBLE_MARK as _MARK

KINDS = ("session-start", "watcher", "turn-end-guard", "away-supervisor", "launch-brief")

_OPENING = re.compile(
    rf"(?P<lead>[ {_MARK}]?[{INPUT_GLYPHS}]\s|\s{{0,4}}┃\s+| ?)(?P<mark>{_MARK}?)"
    rf"(?:FIRSTMATE_OP: v1 (?:{'|'.join(KINDS)}):(?: |$)|(?P<old>Supervisor escalate \())"
)
_HOOK_OUTPUT = re.compile(
    rf"(?P<lead>\s*[{RESULT_GLYPHS}]\s+|[{INPUT_GLYPHS}]\s|)"
    r"(?:Stop hook [\w \"]{1,50}: |\[[^\]]{1,200}\]: )*firstmate watcher wake - "
)
# What starts something else: a reply, a tool's result, a frame, or a message that must be seen.
_ANOTHER = re.compile(
    rf"\s*(?:[{REPLY_BULLETS[:2]}{RESULT_GLYPHS}{EDGES.strip('|+')}]|\W{{0,3}}\[fm-from-firstmate\])"
)
_WRAP_MARGIN = 2


def operational_runs(
    rows: Sequence[str], cursor_y: int, harness: str = "", width: int = 0
) -> tuple[range, ...]:
    """Return the rows to fold, one range for each run of messages.

    ``rows`` have no colour sequences. ``cursor_y`` may lie outside them. ``width`` is the pane's,
    by which wrapped rows are told from new ones; without it the longest row stands in.
    """
    starts = [y for y, row in enumerate(rows) if _may_open(row)]
    if not starts:
        return ()
    width = width or max(80, *map(len, rows))
    texts = [row.rstrip() for row in rows]
    limit = _limit(texts, cursor_y, harness)
    runs: list[range] = []
    for start in starts:
        if runs and start < runs[-1].stop:
            continue
        stop = _end(texts, start, harness, width)
        if start < stop <= limit and not start <= cursor_y < stop:
            if runs and not any(map(_has_text, texts[runs[-1].stop : start])):
                joined = not runs[-1].stop <= cursor_y < start
                start = runs.pop().start if joined else start
            runs.append(range(start, stop))
    return tuple(runs)


def _may_open(row: str) -> bool:
    return "FIRSTMATE_OP" in row or "firstmate watcher wake" in row or "Supervisor esc" in row


def _has_text(row: str) -> bool:
    return bool(row.strip(" ┃"))


def _limit(rows: Sequence[str], cursor_y: int, harness: str) -> int:
    """Return the first row that may belong to the composer or to a dialog."""
    if not 0 <= cursor_y < len(rows):
        return len(rows)
    if read_dialog(rows, cursor_y, harness):
        # A dialog can quote anything and has no sure top, but it is below the last reply.
        replies = (y for y in reversed(range(cursor_y)) if rows[y].startswith(tuple(REPLY_BULLETS)))
        return next(replies, 0)
    composer = read_composer(rows, cursor_y, harness).rows
    return composer.start if composer else len(rows)


def _end(rows: Sequence[str], start: int, harness: str, width: int) -> int:
    """Return the row after the message that opens at ``start``; ``start`` itself if none does."""
    if hook := _HOOK_OUTPUT.match(rows[start]):
        is_result = hook["lead"].lstrip().startswith(tuple(RESULT_GLYPHS))
        if is_result and "hook" not in "".join(rows[max(0, start - 1) : start + 1]):
            return start  # The output of a command that the agent ran.
        return _paragraph_end(rows, start, len(hook["lead"]), width)
    opening = _OPENING.match(rows[start])
    if not opening:
        return start
    lead, marked = opening["lead"].replace(_MARK, ""), _MARK in opening[0]
    if "┃" in lead:
        return _barred_end(rows, start)
    if opening["old"] and not (marked or lead.strip()):
        return start
    if lead.strip():
        return _indented_end(rows, start, len(lead), width)
    if not lead:
        return _paragraph_end(rows, start, 0, width)
    # Pi indents inputs, replies and tool output alike, but keeps the mark and pads each input.
    if not marked or any(rows[max(0, start - 2) : start]):
        return start
    if not harness or harness_named(harness).name in RULED_HARNESSES:
        for y in range(start + 1, len(rows) - 1):
            if not rows[y] and not rows[y + 1]:
                return y
            if rows[y] and (rows[y][0] != " " or "[fm-from-firstmate]" in rows[y][:24]):
                break
    return _paragraph_end(rows, start, 0, width)


def _paragraph_end(rows: Sequence[str], start: int, indent: int, width: int) -> int:
    """A row carries on if it hangs under the first, or could not have fitted on the one above."""
    for y in range(start + 1, len(rows)):
        row = rows[y]
        if not row or _ANOTHER.match(row) or row[0] in REPLY_BULLETS + INPUT_GLYPHS:
            return y
        above = len(rows[y - 1].replace(_MARK, ""))
        if row[0] == " ":
            hangs = indent and not row[:indent].strip()
            carries_on = hangs or above + 1 + len(row.split()[0]) > width - _WRAP_MARGIN
        else:  # Only the terminal wraps to the first column, and only a row that is full.
            carries_on = above >= width - 1
        if not carries_on:
            return y
    return len(rows)


def _indented_end(rows: Sequence[str], start: int, indent: int, width: int) -> int:
    """Later paragraphs are the message's only if a bullet shows where the reply begins."""
    first = stop = _paragraph_end(rows, start, indent, width)
    for y in range(first, len(rows)):
        if rows[y].startswith(tuple(REPLY_BULLETS)):
            return stop
        if rows[y]:
            if rows[y][:indent].strip() or _ANOTHER.match(rows[y]):
                break
            stop = y + 1
    return first


def _barred_end(rows: Sequence[str], start: int) -> int:
    top = start
    while top and rows[top - 1].lstrip().startswith("┃"):
        top -= 1
    if any(map(_has_text, rows[top:start])):
        return start
    stop = start + 1
    for y in range(stop, len(rows)):
        if not rows[y].lstrip().startswith("┃") or "[fm-from-firstmate]" in rows[y][:30]:
            break
        if _has_text(rows[y]):
            stop = y + 1
    return stop
