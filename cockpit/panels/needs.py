"""Needs you."""

from backend.fleet.snapshot import FIRST_MATE, Need
from cockpit.paint.lines import BOLD, Line, quoted, shortened, span, spread
from cockpit.panels.panel import Board, Look, Panel
from cockpit.situation import Item
from cockpit.wording import NEEDS, age, pr_label


def _items(board: Board) -> list[Item]:
    snapshot = board.snapshot
    agents = snapshot.tasks.keys() | {FIRST_MATE}
    return [
        Item(need.id, need.task if need.task in agents else "", need)
        for need in snapshot.needs
        if need.id not in board.snoozed
    ]


def _draw(need: Need, look: Look) -> list[Line]:
    glyph, word, role = NEEDS[need.kind]
    name = (span(f"{glyph} ", role, BOLD), quoted(need.task, "text", BOLD))
    summary = f"{pr_label(need.summary)} ready" if need.summary.startswith("http") else need.summary
    waited = age(need.since, look.now)
    if not look.roomy:
        left = (*shortened(name, look.width // 2 + 1), span(" "), quoted(summary))
        return [spread(left, (span(waited, "muted"),) if waited else (), look.width)]
    right = (span(word, role), span(f"{waited:>4}", "muted"))
    source = (span("in its pane: ", "muted"),) if need.from_pane else ()
    return [spread(name, right, look.width), (span("  "), *source, quoted(summary))]


PANEL = Panel("Needs you", _items, _draw, role="attention")
