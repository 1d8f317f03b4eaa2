"""Voyage: a trace's steps, ticking off while the driver runs it."""

from backend.fleet.snapshot import FIRST_MATE
from cockpit.options import Step
from cockpit.paint.lines import BOLD, Line, quoted, span, spread
from cockpit.panels.panel import Board, Look, Panel
from cockpit.situation import Item

_MARKS = {
    "waiting": ("○", "muted"),
    "running": ("●", "working"),
    "held": ("✓", "success"),
    "missed": ("✗", "danger"),
}


def _items(board: Board) -> list[Item]:
    return [Item(str(number), FIRST_MATE, step) for number, step in enumerate(board.voyage)]


def _draw(step: Step, look: Look) -> list[Line]:
    glyph, role = _MARKS[step.state]
    claim = (
        span(f"{glyph} ", role, BOLD),
        quoted(step.until, "muted" if role == "muted" else "text"),
    )
    state = f"{step.state} {step.ms / 1000:.1f}s" if step.ms else step.state
    lines = [spread(claim, (span(state, role),), look.width)]
    return [*lines, (span("  "), quoted(step.say or "(waits)", "muted"))] if look.roomy else lines


PANEL = Panel("Voyage", _items, _draw)
