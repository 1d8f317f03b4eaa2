"""Who gets the next key, in words, shape and colour."""

from typing import NamedTuple

from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.snapshot import FIRST_MATE
from cockpit.paint.box import DOUBLE, HEAVY, Border
from cockpit.paint.lines import BOLD, Line, badge, joined, quoted, span
from cockpit.situation import Situation
from cockpit.wording import CONDITIONS, ago, pr_label


class Route(NamedTuple):
    mode: str = "viewing"
    """``viewing``, ``direct``, ``composing``, or ``lost`` where typing has no pane."""
    recipient: str = ""
    label: str = ""
    """What the composer calls its route, or why keys go nowhere."""
    role: str = "border"


def direct_route(recipient: str) -> Route:
    return Route("direct", recipient, role="first_mate" if recipient == FIRST_MATE else "worker")


def frame_border(situation: Situation, route: Route, width: int, now: float) -> Border:
    state = _state(situation, now)
    if route.mode == "direct":
        shape = HEAVY if route.recipient == FIRST_MATE else DOUBLE
        title: Line = (badge(_direct_title(route.recipient, width - 4), route.role),)
        return Border(route.role, shape, title, bottom_left=state)
    if route.mode == "lost":
        return Border("danger", DOUBLE, (badge("KEYS GO NOWHERE", "danger"),), bottom_left=state)
    if route.mode == "composing":
        return Border(title=(badge(route.label, route.role),), bottom_left=state)
    task, agent = situation.task, situation.agent
    harness = situation.endpoint.harness or (task.meta.harness if task else "")
    shown = situation.lead_name if agent == FIRST_MATE else agent
    name = quoted(shown, "first_mate" if shown == FIRST_MATE else "text", BOLD)
    facts = [harness, "viewing" if situation.endpoint.pane else "no live view"]
    title = (
        joined([(name,), *((quoted(fact, "muted"),) for fact in facts if fact)]) if agent else ()
    )
    pr = (span(pr_label(task.pr_url), "success"),) if task and task.pr_url else ()
    return Border(title=title, top_right=pr, bottom_left=state)


def _direct_title(recipient: str, width: int) -> str:
    if recipient == FIRST_MATE:
        return f"DIRECT → {recipient}"
    warning = " (not the first mate)"
    room = max(12, width - len("DIRECT → ") - len(warning))
    return (
        f"DIRECT → {recipient if len(recipient) <= room else recipient[: room - 1] + '…'}{warning}"
    )


def _state(situation: Situation, now: float) -> Line:
    """Every state says where it came from, and how old it is."""
    snapshot, task = situation.snapshot, situation.task
    if task:
        condition, since = condition_of(task), task.changed
    elif snapshot and situation.agent == FIRST_MATE:
        condition, since = first_mate_condition(snapshot.first_mate), None
    else:
        return ()
    glyph, word, role = CONDITIONS[condition.word]
    facts = (condition.source, ago(since, now) if since else "")
    return joined([(span(f"{glyph} {word}", role),), *((quoted(f, "muted"),) for f in facts if f)])
