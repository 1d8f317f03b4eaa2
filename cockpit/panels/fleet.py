"""Fleet: the first mate, then every task."""

from backend.fleet.condition import Condition, condition_of, first_mate_condition
from backend.fleet.snapshot import FIRST_MATE, FirstMate, Task
from cockpit.paint.glyphs import SPINNER
from cockpit.paint.lines import BOLD, Line, joined, quoted, span, spread
from cockpit.paint.sea import BOAT, ripples
from cockpit.panels.panel import Board, Look, Panel
from cockpit.situation import Item
from cockpit.wording import CONDITIONS, age, latest_note, pr_label


def _items(board: Board) -> list[Item]:
    snapshot = board.snapshot
    tasks = (Item(task_id, task_id, task) for task_id, task in snapshot.tasks.items())
    return [Item(FIRST_MATE, FIRST_MATE, snapshot.first_mate), *tasks]


def _draw(agent: FirstMate | Task, look: Look) -> list[Line]:
    return _draw_task(agent, look) if isinstance(agent, Task) else _draw_first_mate(agent, look)


def _draw_first_mate(first_mate: FirstMate, look: Look) -> list[Line]:
    _, word, role = CONDITIONS[first_mate_condition(first_mate).word]
    colour = "worker" if look.lead else "first_mate"
    name = (span("⚓ ", colour), quoted(look.lead or FIRST_MATE, colour, BOLD))
    endpoint = first_mate.endpoint
    place = joined(
        [(quoted(text, "muted"),) for text in (endpoint.harness, first_mate.target) if text]
    )
    note = place if endpoint.pane else (span("no pane found", "muted"),)
    return [spread(name, (span(word, role), span("    ")), look.width), (span("   "), *note)]


def _draw_task(task: Task, look: Look) -> list[Line]:
    condition = condition_of(task)
    glyph, word, role = CONDITIONS[condition.word]
    mark = f"{glyph}  "
    under: Line = (span("   "),)
    if look.calm and word == "working":
        mark, under = f"{BOAT} ", ripples(look.tick * is_moving(condition))
    elif look.tick and is_moving(condition):
        mark = f"{SPINNER[look.tick % len(SPINNER)]}  "
    name = (span(mark, role, BOLD), quoted(task.id, "text", BOLD))
    state = (span(word, role), span(f"{age(task.changed, look.now):>4}", "muted"))
    said = task.glance.words if task.glance and condition.word == task.glance.need else ""
    said = said or latest_note(task) or "nothing reported yet"
    if task.pr_url:  # The PR has its own place in the row.
        said = said.replace(f"PR {task.pr_url}", "").strip() or task.pr_url.partition("//")[2]
    note = (quoted(said, "muted"),)
    pr = (span(pr_label(task.pr_url), "success"),) if task.pr_url else ()
    below = (*under, *joined([_caveat(task, condition), note]))
    return [spread(name, state, look.width), spread(below, pr, look.width)]


def is_moving(condition: Condition) -> bool:
    """Motion is for an agent that is seen to work, not one that once said so."""
    return condition.word == "working" and condition.source != "status log"


def _caveat(task: Task, condition: Condition) -> Line:
    if task.endpoint.gone and condition.word not in ("gone", "exited"):
        return (span("gone" if task.endpoint.agent == "missing" else "exited", "danger"),)
    if not task.meta.on_local_tmux:
        return (quoted(f"on {task.meta.remote_host or task.meta.backend}", "accent"),)
    return ()


PANEL = Panel("Fleet", _items, _draw, always_roomy=True)
