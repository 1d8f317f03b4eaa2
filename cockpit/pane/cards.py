"""What the frame says besides the pane: the question at hand, or why there is nothing to show."""

import re
from collections.abc import Callable, Iterator

from backend.fleet.snapshot import FIRST_MATE, Need, Request, Snapshot, Task
from cockpit.paint.lines import BOLD, Line, on, paragraphs, shortened, span
from cockpit.panels.replies import reply_text
from cockpit.panels.sent import Sent
from cockpit.situation import Situation
from cockpit.wording import NEEDS, RECEIPTS, latest_note, short_path

Paragraph = tuple[str, str, int]
"""Text, role and flags."""
KeyOf = Callable[[str], str]

_GAP: Paragraph = ("", "text", 0)
_MAX_CHARS = 4000


def heading_lines(situation: Situation, width: int, limit: int) -> list[Line]:
    """Return the lines above a live pane: the whole text that a panel's row had to cut."""
    lines: list[Line] = []
    for glyph, role, text in _headlines(situation):
        for n, line in enumerate(paragraphs(text[:_MAX_CHARS], width - 4)):
            lines.append((span("   " if n else f" {glyph} ", role, BOLD), *line))
    if len(lines) > limit:
        lines[limit - 1 :] = [(*shortened(lines[limit - 1], width - 2), span(" …", "muted"))]
    return [on((*line, span(" " * width)), "surface") for line in lines]


def _headlines(situation: Situation) -> Iterator[tuple[str, str, str]]:
    value = situation.value
    if isinstance(value, Sent):
        glyph, word, role = RECEIPTS[value.state]
        yield glyph, role, f"{word}: {value.detail}" if value.detail else word
        yield "→", "muted", value.text
        return
    if isinstance(value, Request):
        yield "→", "muted", value.record.summary
        if value.answer:
            yield "←", "success", reply_text(value)
        return
    for need in situation.needs[:8]:
        yield (
            NEEDS[need.kind].glyph,
            NEEDS[need.kind].role,
            need.summary + "  (read from the pane)" * need.from_pane,
        )
    snapshot = situation.snapshot
    if snapshot and not snapshot.tasks and situation.recipient == FIRST_MATE:
        yield "›", "accent", "No tasks yet. Type to the first mate and tell it what you need."


def card_lines(situation: Situation, width: int, height: int, key: KeyOf) -> list[Line]:
    """Return what stands in place of a pane."""
    measure = min(width - 4, 72)
    margin = span(" " * ((width - measure) // 2))
    lines = [
        (margin, *line)
        for text, role, flags in _card(situation, key)
        for line in paragraphs(text[:_MAX_CHARS], measure, role, flags)
    ]
    return [()] * max(0, (height - len(lines)) // 3) + lines


def _card(situation: Situation, key: KeyOf) -> Iterator[Paragraph]:
    snapshot, item = situation.snapshot, situation.item
    if not situation.has_home:
        yield from _no_home(key)
    elif snapshot is None:
        yield "Reading the home…", "muted", 0
    elif situation.task:
        yield from _task(situation.task, situation)
    elif situation.agent == FIRST_MATE:
        yield from _no_first_mate(snapshot, key)
    elif item and isinstance(item.value, Need):
        yield from _need(item.value, snapshot)
    elif item:
        yield from ((f"{glyph} {text}", "text", 0) for glyph, _, text in _headlines(situation))
    else:
        yield f"{situation.agent or 'That item'} is no longer listed.", "text", BOLD
        yield _GAP
        yield f"Press {key('first_mate')} for the first mate, or pick another row.", "muted", 0


def _no_home(key: KeyOf) -> Iterator[Paragraph]:
    yield "No firstmate home was found here or above.", "text", BOLD
    for about, command in (
        ("Open your own:", "cockpit --home ~/firstmate"),
        ("Make a new one:", "cockpit init ~/fleet"),
        ("Or look around with a scripted crew:", "cockpit demo"),
    ):
        yield from (_GAP, (about, "muted", 0), (f"  {command}", "accent", 0))
    yield from (_GAP, (f"Press {key('quit')} to quit.", "muted", 0))


def _no_first_mate(snapshot: Snapshot, key: KeyOf) -> Iterator[Paragraph]:
    why = snapshot.first_mate.endpoint.why_no_view or "Looking for the first mate…"
    yield why[0].upper() + why[1:], "text", BOLD
    if snapshot.first_mate.lock != "live":
        place = re.sub(r"([^\w@%+=:,./~-])", r"\\\1", short_path(snapshot.home.root))
        inside = f"tmux new -s firstmate -c {place}\n  claude   (or codex, opencode, pi)"
        start = f"cockpit up --home {place}" if snapshot.home.own else inside
        yield from (_GAP, ("Start it, and it will show up here:", "muted", 0))
        yield f"  {start}", "accent", 0
    yield _GAP
    if snapshot.server.state == "up":
        yield f"If it is already in a tmux pane, press {key('type')} to pick it.", "text", 0
    yield "For another tmux server, set COCKPIT_TMUX_SOCKET to its socket.", "muted", 0


def _task(task: Task, situation: Situation) -> Iterator[Paragraph]:
    yield task.endpoint.why_no_view or "Its pane cannot be read.", "text", BOLD
    yield _GAP
    for glyph, role, text in _headlines(situation):
        yield f"{glyph} {text}", role, 0
    facts = {
        "Last note": latest_note(task),
        "PR": task.pr_url,
        "Target": task.meta.target,
        "Worktree": task.meta.worktree,
    }
    yield _GAP
    yield from ((f"{name}: {value}", "muted", 0) for name, value in facts.items() if value)


def _need(need: Need, snapshot: Snapshot) -> Iterator[Paragraph]:
    row = next((row for row in snapshot.backlog if row.id == need.task), None)
    if need.kind == "hold" and row:
        yield from ((row.title, "text", BOLD), _GAP, (row.hold_reason, "attention", 0), _GAP)
        yield from ((line, "muted", 0) for line in row.body_lines[:40])
        return
    yield from ((need.task, "text", BOLD), _GAP, (need.summary, NEEDS[need.kind].role, 0), _GAP)
    yield "It has no task record, so there is no agent to show.", "muted", 0
