"""Pending replies: what secondmates owe, and what they have just answered."""

import re

from backend.fleet.snapshot import Request
from cockpit.paint.lines import BOLD, Line, quoted, span, spread
from cockpit.panels.panel import Board, Look, Panel
from cockpit.situation import Item
from cockpit.wording import age, request_phase


def _items(board: Board) -> list[Item]:
    snapshot = board.snapshot
    shown = sorted((r for r in snapshot.requests if r.open or r.fresh), key=lambda r: not r.open)
    return [
        Item(r.corr, r.record.task_id if r.record.task_id in snapshot.tasks else "", r)
        for r in shown
    ]


def reply_text(request: Request) -> str:
    note = request.answer.note if request.answer else ""
    return re.sub(rf"\[?corr={request.corr}\]?\s*", "", note)


def _draw(request: Request, look: Look) -> list[Line]:
    glyph, role = ("◷", "attention") if request.overdue else ("…", "muted")
    if not request.open:
        glyph, role = "✓", "success"
    name = (span(f"{glyph} ", role, BOLD), quoted(request.record.task_id, "text", BOLD))
    phase = request_phase(request)
    phase = "overdue" if request.overdue and phase == "awaiting" else phase
    waited = age(request.record.epoch("created"), look.now)
    head = spread(name, (quoted(phase, role), span(f"{waited:>4}", "muted")), look.width)
    said = (
        quoted(reply_text(request)) if request.answer else quoted(request.record.summary, "muted")
    )
    return [head, (span("  "), said)]


PANEL = Panel("Pending replies", _items, _draw, always_roomy=True)
