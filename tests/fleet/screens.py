"""Screens in the style of four harnesses, around model-labelled replies.

``python -m tests.fleet.screens`` counts false alarms and misses on the held-out replies.
"""

import textwrap
import tomllib
from pathlib import Path

from backend.fleet.glances import read_screen
from backend.tmux.capture import Frame

HARNESSES = ("claude", "codex", "opencode", "pi")
WIDTHS = (60, 120)
INPUT = "Can you look at the cart?"
PAINTED, UNPAINTED = "\x1b[48;2;52;53;65m", "\x1b[49m"


def replies(name):
    path = Path(__file__).with_name("replies") / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def wrapped(text, width, first, rest):
    rows = [row for line in text.split("\n") for row in textwrap.wrap(line, width - 6) or [""]]
    return [first + rows[0], *(rest + row if row else "" for row in rows[1:])]


def screen(harness, reply, width=80, heard=INPUT):
    """Return an idle agent that has heard one input, and has given ``reply`` if there is one."""
    rule = "─" * width

    def said(first, rest, *after):
        return [*wrapped(reply, width, first, rest), "", *after] if reply else []

    if harness == "claude":
        above = [*wrapped(heard, width, "❯ ", "  "), "", *said("● ", "  ", "✻ Worked for 41s", "")]
        below, cursor = [rule, "❯ ", rule, "  ? for shortcuts"], 1
    elif harness == "codex":
        above = [*wrapped(heard, width, "› ", "  "), "", *said("• ", "  ")]
        below, cursor = ["› \x1b[2mExplain this codebase\x1b[0m", "", "  98% context left"], 0
    elif harness == "opencode":
        bar = [row or "  ┃" for row in wrapped(heard, width, "  ┃  ", "  ┃  ")]
        timed = "     ▣  Build · some-model · 23.8s"
        above = ["  ┃", *bar, "  ┃", "", *said("     ", "     ", timed, "")]
        below, cursor = ["  ┃", "  ┃", "  ┃", "  ┃  Build  Some Model", "  ╹" + "▀" * 40], 1
    else:
        above = ["", PAINTED, *wrapped(heard, width, " ", " "), "", "", *said(f"{UNPAINTED} ", " ")]
        below, cursor = [UNPAINTED + rule, "", rule, "~/shop", "0.0%/128k (auto)"], 1
    rows = (*above, *below)
    return Frame(rows, width, len(rows), 2, len(above) + cursor)


def misjudged(texts, need):
    """Return each screen of these replies on which the reader does not find exactly ``need``."""
    return [
        (text, harness, width)
        for text in texts
        for harness in HARNESSES
        for width in WIDTHS
        if read_screen(screen(harness, text, width), harness).need != need
    ]


if __name__ == "__main__":
    for label, name, need in (("asks", "misses", "asks"), ("tells", "false alarms", "")):
        texts = replies("held-out")[label]
        wrong, total = misjudged(texts, need), len(texts) * len(HARNESSES) * len(WIDTHS)
        distinct = sorted({text for text, _, _ in wrong})
        print(
            f"{name}: {len(wrong)} of {total} screens, from {len(distinct)} of {len(texts)} replies"
        )
        print("".join(f"  {text!r}\n" for text in distinct), end="")
