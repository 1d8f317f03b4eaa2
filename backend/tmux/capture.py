"""Pictures of panes."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from backend.tmux.panes import PaneRef, after_guard
from backend.tmux.runner import Client, Tmux

_FORMAT = " ".join(
    f"#{{{name}}}"
    for name in [
        "pane_width",
        "pane_height",
        "cursor_x",
        "cursor_y",
        "history_size",
        "cursor_flag",
        "alternate_on",
        "pane_in_mode",
        "pane_pipe",
        "mouse_any_flag",
        "mouse_button_flag",
        "mouse_all_flag",
        "mouse_sgr_flag",
    ]
)


class Mouse(NamedTuple):
    """Which mouse events the pane's program asked for."""

    clicks: bool = False
    drags: bool = False
    moves: bool = False
    sgr: bool = False


class Frame(NamedTuple):
    rows: tuple[str, ...]
    """With colour sequences, which carry on from row to row."""
    width: int
    height: int
    cursor_x: int
    cursor_y: int
    """Counted in ``rows``, so any history that was asked for is included."""
    history_size: int = 0
    cursor_visible: bool = True
    alternate: bool = False
    in_mode: bool = False
    piped: bool = False
    mouse: Mouse = Mouse()


def capture(tmux: Tmux | Client, pane: PaneRef, history: int = 0) -> Frame:
    """Return the pane's screen, below up to ``history`` rows that have scrolled off."""
    return parse_frame(pane.run(tmux, capture_commands(pane, history)))


def capture_commands(pane: PaneRef, history: int = 0) -> str:
    return (
        f"display-message -p -t {pane.id} '{_FORMAT}' ; "
        f"capture-pane -p -e -N -S {-history} -t {pane.id}"
    )


def parse_frame(output: str) -> Frame:
    head, *rows = output.removesuffix("\n").split("\n")
    width, height, x, y, history_size, *numbers = map(int, head.split())
    visible, alternate, in_mode, piped, clicks, drags, moves, sgr = map(bool, numbers)
    mouse = Mouse(clicks, drags or moves, moves, sgr)
    y += len(rows) - height
    return Frame(
        tuple(rows), width, height, x, y, history_size, visible, alternate, in_mode, piped, mouse
    )


def capture_many(tmux: Tmux, panes: Sequence[PaneRef]) -> dict[PaneRef, Frame]:
    """Capture several panes in one call. One that has closed is left out."""
    if not panes:
        return {}
    mark = f"next-{os.urandom(6).hex()}"
    script = "\n".join(f"{pane.guard(capture_commands(pane))}\ndisplay -p {mark}" for pane in panes)
    outputs = map(after_guard, Client(tmux).run(script, despite_errors=True).split(f"{mark}\n"))
    pairs = zip(panes, outputs, strict=False)
    return {pane: parse_frame(output) for pane, output in pairs if output[:1].isdigit()}


def history_text(tmux: Tmux, pane: PaneRef, rows: int | None = None) -> str:
    """Return the pane's text, with its history or ``rows`` of it, and wrapped lines joined."""
    start = "-" if rows is None else -rows
    lines = pane.run(tmux, f"capture-pane -p -J -S {start} -t {pane.id}").split("\n")
    return "\n".join(map(str.rstrip, lines)).rstrip("\n")
