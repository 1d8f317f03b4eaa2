"""Whether an agent has stopped at a dialog, where Enter would choose an option."""

import re
from collections.abc import Sequence

from backend.core.harnesses import harness_named
from backend.core.screen.composer import prompt_glyphs, read_composer
from backend.core.screen.composer_shapes import EDGES, is_rule
from backend.core.screen.ghost import without_styles
from backend.core.text import one_line

_POINTERS = "❯›>→●▶▸➜⟩"
_OPTION = re.compile(rf"(?:([{_POINTERS}])\s*)?(?:\d{{1,2}}[.)]\s+\S|(?:Yes|No|Allow|Deny)\b)")
_YES_OR_NO = re.compile(r"[\[(]y(?:es)?/no?(?:/\w+)*[\])]\s*[:?]?$", re.IGNORECASE)
# A list's position, or its key hints. A busy line may offer Esc, but never Enter as well.
_PICKER = re.compile(r"^\(\d+/\d+\)|\benter\b.*\besc(ape)?\b.*\b(cancel|close|back)\b", re.I)
_ROWS_SEARCHED = 24
_MAX_ROWS_BELOW = 8
_MAX_ROWS_BETWEEN_OPTIONS = 4
_UNWORDED = "a menu is waiting for a choice"


def read_dialog(rows: Sequence[str], cursor_y: int, harness_name: str) -> str:
    """Return the question of the dialog that is open, or empty."""
    lines: dict[int, str] = {}
    for y in reversed(range(len(rows))):
        if text := without_styles(rows[y]).strip().strip("│┃║|").strip():
            lines[y] = text
            if len(lines) == _ROWS_SEARCHED:
                break
    lines = dict(reversed(lines.items()))
    sign = _menu(lines) or _hint(lines, harness_name)
    if not sign and _YES_OR_NO.search(lines.get(cursor_y, "")):
        sign = [cursor_y]
    if not sign:
        picking = any(map(_PICKER.search, list(lines.values())[-_MAX_ROWS_BELOW:]))
        return _UNWORDED if picking and not read_composer(rows, cursor_y, harness_name).rows else ""
    composer = read_composer(rows, cursor_y, harness_name).rows
    if composer and (composer.start > sign[-1] or _is_draft(lines, composer, sign)):
        return ""
    return one_line(_question(lines, sign[0]))


def dialog_subject(rows: Sequence[str], question: str) -> str:
    """Return what a dialog is about, where its question is the same for every command."""
    lines = [one_line(without_styles(row).strip().strip("│┃║|")) for row in rows]
    lines = [line for line in lines if line][-_ROWS_SEARCHED:]
    if question not in lines:
        return ""
    asked = len(lines) - 1 - lines[::-1].index(question)
    if command := next((line for line in lines[asked + 1 :] if line.startswith("$ ")), ""):
        return command
    tops = [y for y in range(asked) if lines[y][0] in EDGES]
    return ": ".join(lines[tops[-1] + 1 : asked][:2]) if tops and "proceed" in question else ""


def _menu(lines: dict[int, str]) -> list[int]:
    """Return the rows of the lowest list of options in which exactly one is pointed at."""
    options: list[int] = []
    pointed = gap = 0
    for y in reversed(lines):
        if option := _OPTION.match(lines[y]):
            if lines[y].endswith("?") and pointed:
                break
            options.append(y)
            pointed, gap = pointed + bool(option[1]), 0
            if lines[y].lstrip(_POINTERS + " ").startswith(("1.", "1)")):
                break
        elif (gap := gap + 1) > (_MAX_ROWS_BETWEEN_OPTIONS if options else _MAX_ROWS_BELOW):
            break
    return options[::-1] if len(options) > 1 and pointed == 1 else []


def _hint(lines: dict[int, str], harness_name: str) -> list[int]:
    pattern = harness_named(harness_name).dialog
    lowest = list(lines)[-_MAX_ROWS_BELOW:] if pattern else []
    return [y for y in lowest if re.search(pattern, lines[y], re.IGNORECASE)][-1:]


def _is_draft(lines: dict[int, str], composer: range, sign: list[int]) -> bool:
    """Whether what looks like a dialog was typed into a framed composer."""
    top, first = lines.get(composer.start, " "), lines.get(composer.start + 1, "")
    if top[0] not in EDGES or sign[-1] not in composer:
        return False
    if len(sign) == 1 and is_rule(top) and _YES_OR_NO.search(lines[sign[0]]):
        return True
    return first.startswith(tuple(prompt_glyphs() + ">"))


def _question(lines: dict[int, str], first_option: int) -> str:
    above: list[str] = []
    for y in reversed(lines):
        if y < first_option and lines[y][0] in EDGES and above:
            break
        if y <= first_option and lines[y][0] not in EDGES:
            above.append(lines[y])
    if above and not _YES_OR_NO.search(above[0]):
        above.pop(0)
    asking = [text for text in above if "?" in text and not _OPTION.match(text)]
    if asking:
        return asking[0]
    # With no question mark, the row above the options is the title.
    pointer = next((i for i, text in enumerate(above) if text[0] in _POINTERS), -1)
    return next(iter(above[pointer + 1 :]), _UNWORDED)
