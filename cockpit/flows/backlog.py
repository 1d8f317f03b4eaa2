"""The backlog: what is in flight, queued, held and done."""

from backend.fleet.snapshot import Snapshot
from backend.home.backlog import hold_bucket
from backend.home.backlog_row import Row
from cockpit.deck import Deck
from cockpit.paint.lines import (
    BOLD,
    Line,
    indented,
    joined,
    paragraphs,
    quoted,
    span,
    spread,
    width_of,
)
from cockpit.screens.pager import Pager
from cockpit.wording import pr_label

_SECTIONS = {"in_flight": "In flight", "queued": "Queued", "done": "Done"}
_GLYPHS = {"in_flight": ("●", "working"), "queued": ("○", "muted"), "done": ("✓", "success")}
_MAX_ID_COLUMNS = 28
_QUICK_ROWS = 100


async def show(deck: Deck) -> None:
    snapshot, now = deck.snapshot, deck.options.clock()
    assert snapshot
    await deck.app.push_screen(
        Pager(
            "Backlog",
            lambda width: _lines(snapshot, now, width),
            width=120,
            slow=len(snapshot.backlog) > _QUICK_ROWS,
        )
    )


def _lines(snapshot: Snapshot, now: float, width: int) -> list[Line]:
    if not snapshot.backlog:
        return list(
            paragraphs("The backlog is empty. Tell the first mate what you need.", width, "muted")
        )
    indent = min(max(len(row.id) for row in snapshot.backlog), _MAX_ID_COLUMNS, width // 3) + 4
    lines: list[Line] = []
    for state, title in _SECTIONS.items():
        if rows := [row for row in snapshot.backlog if row.state == state]:
            lines += [(), (span(title, "text", BOLD), span(f" {len(rows)}", "muted"))]
            for row in rows:
                lines += _row(row, hold_bucket(row, now, snapshot.rules), indent, width)
    return lines[1:]


def _row(row: Row, bucket: str, indent: int, width: int) -> list[Line]:
    if not row.id:
        return list(indented(row.raw, width, 2, "muted"))
    glyph, role = ("◆", "attention") if bucket == "live" else _GLYPHS[row.state]
    name = (span(f"{glyph} ", role), quoted(row.id, "text", BOLD))
    facts = (pr_label(row.pr_url), row.repo, " ".join(row.completion or ()))
    right = joined((quoted(fact, "muted"),) for fact in facts if fact)
    gap = span(" " * max(2, indent - width_of(name)))
    lines = [spread((*name, gap, quoted(row.title)), right, width)]
    notes = []
    if row.hold_reason and row.state != "done":
        holder = "you" if row.hold_kind == "captain" else row.hold_kind or "others"
        when = (
            f" until {row.hold_until}"
            if row.hold_until
            else " for over two weeks" * (bucket == "aged")
        )
        notes.append(
            (
                f"held for {holder}{when}: {row.hold_reason}",
                "attention" if bucket == "live" else "muted",
            )
        )
    if row.unresolved_blocker_ids:
        reason = f": {row.blocked_reason}" if row.blocked_reason else ""
        notes.append((f"waits for {', '.join(row.unresolved_blocker_ids)}{reason}", "muted"))
    for text, role in notes:
        lines += indented(text, width, indent, role)
    return lines
