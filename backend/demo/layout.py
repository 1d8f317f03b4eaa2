"""How a scripted agent's transcript and composer look at a given width."""

import re
import unicodedata
from typing import NamedTuple

from backend.core.text import plain
from backend.send.marker import SEPARATOR

RESET, BOLD = "\x1b[0m", "\x1b[1m"
GREY, ACCENT, BLUE = "\x1b[38;5;245m", "\x1b[38;5;215m", "\x1b[38;5;111m"
GREEN, RED, RULE = "\x1b[38;5;114m", "\x1b[38;5;210m", "\x1b[38;5;240m"

_ADDED, _REMOVED = "\x1b[38;5;157;48;5;22m", "\x1b[38;5;217;48;5;52m"
_MAX_COMPOSER_ROWS = 8
_PROMISE = "No model and no network; the records are real."


class Entry(NamedTuple):
    kind: str
    """``banner``, ``heard``, ``said``, ``tool``, ``failed`` or ``diff``."""
    text: str
    detail: str = ""


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    drawn = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in drawn)


def wrap(text: str, width: int, *, words: bool = True) -> list[str]:
    rows = []
    for line in plain(text).replace(SEPARATOR, "").replace("\t", "  ").split("\n"):
        row = ""
        for piece in re.findall(r"\S+|\s+", line) if words else line:
            if row.strip() and cells(row + piece) > width:
                rows.append(row)
                row, piece = "", piece.lstrip() if words else piece
            for character in piece if cells(row + piece) > width else [piece]:
                if cells(row + character) > width:
                    rows.append(row)
                    row = ""
                row += character
        rows.append(row)
    return rows


def entry_rows(entry: Entry, width: int) -> list[str]:
    """Return an entry's rows, with the blank one that follows it."""
    if entry.kind == "banner":
        return [*_banner(entry, width), ""]
    first, *rest = wrap(entry.text, width - 2)
    if entry.kind == "heard":
        return [f"{GREY}> {first}{RESET}", *(f"{GREY}  {row}{RESET}" for row in rest), ""]
    dot = {"said": ACCENT, "failed": RED}.get(entry.kind, GREEN)
    if entry.kind != "said":
        name, bracket, argument = first.partition("(")
        first = f"{BOLD}{name}{RESET}{bracket}{argument}"
    rows = [f"{dot}●{RESET} {first}", *(f"  {row}" for row in rest)]
    lead = "└"
    for line in entry.detail.split("\n") if entry.detail else ():
        tints = {"+": _ADDED, "-": _REMOVED} if entry.kind == "diff" else {}
        tint = tints.get(line[:1], RED if entry.kind == "failed" else GREY)
        for row in wrap(line, width - 5):
            padding = " " * (width - 5 - cells(row)) if line[:1] in tints else ""
            rows.append(f"  {RULE}{lead} {tint}{row}{padding}{RESET}")
            lead = " "
    return [*rows, ""]


def composer_rows(draft: str, cursor: int, width: int) -> tuple[list[str], int, int]:
    """Return the composer between its rules, and the cursor's row and column in it."""
    rows = wrap(draft, width - 3, words=False)
    before = wrap(draft[:cursor], width - 3, words=False)
    top = max(0, len(before) - _MAX_COMPOSER_ROWS)
    first, *rest = rows[top : top + _MAX_COMPOSER_ROWS]
    rule = f"{RULE}{'─' * width}{RESET}"
    body = [f"{ACCENT}❯{RESET} {first}", *(f"  {row}" for row in rest)]
    return [rule, *body, rule], len(before) - top, 2 + cells(before[-1])


def dialog_rows(command: str, choice: int, width: int) -> list[str]:
    options = [
        f" {BLUE}❯ {option}{RESET}" if number == choice else f"   {option}"
        for number, option in enumerate(("1. Yes", "2. No"))
    ]
    return [
        f"{BLUE}{'─' * width}{RESET}",
        f" {BLUE}{BOLD}Bash command{RESET}",
        *(f"   {row}" for row in wrap(command, width - 4)),
        "",
        f" Allow {command[: max(8, width - 10)]}?",
        *options,
        "",
        f" {GREY}Enter to confirm · Esc to cancel{RESET}",
    ]


def _banner(entry: Entry, width: int) -> list[str]:
    room = max(1, width - 10)
    title, about = entry.text[:room], entry.detail[:room]
    return [
        f"{ACCENT}   ▐▙    {RESET}{BOLD}{title}{RESET}",
        f"{ACCENT}   ▐█▙   {RESET}{GREY}{about}{RESET}",
        f"{BLUE} ▀████▛▘ {RESET}{GREY}{_PROMISE[:room]}{RESET}",
    ]
