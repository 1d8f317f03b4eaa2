"""What needs the captain, most urgent first."""

from collections.abc import Iterable, Iterator, Sequence

from backend.core.text import one_line
from backend.fleet.condition import ending_of, first_mate_condition, pane_need_of
from backend.fleet.snapshot import FIRST_MATE, FirstMate, Glance, Need, Request, Task
from backend.home.backlog_row import Row
from backend.home.fields import parse_epoch
from backend.home.inbox import Note, wake_key
from backend.home.status import StatusLog
from backend.home.status_line import OPENING, REPLY_KEY_PREFIX, Event
from backend.home.wakes import Wake

URGENCY = (
    *("decision", "dialog", "asks", "blocked", "failed", "hold"),
    *("pr_ready", "overdue", "dead", "stuck", "unheard"),
)
UNHEARD_SECONDS = 300
"""How long a wake or a note may wait for a first mate that is not in a turn."""


_KIND_OF_VERB = {"needs-decision": "decision", "blocked": "blocked"}


def in_order(needs: Iterable[Need]) -> tuple[Need, ...]:
    """Order by kind, then longest waiting. One with no known time is older than any with."""
    return tuple(sorted(needs, key=lambda need: (URGENCY.index(need.kind), need.since or 0)))


def task_needs(task: Task) -> Iterator[Need]:
    log = task.log
    yield from question_needs(task.id, log, task.decisions)
    if pane_need_of(task):
        yield from pane_needs(task.id, task.glance)
    ending = ending_of(task)
    from_gate = task.current.source == "run-step"
    since = None if from_gate else _time_of(log.declared, log)
    if ending == "failed":
        yield Need(
            "failed", task.id, task.current.detail if from_gate else log.declared.note, since
        )
    elif ending == "ready":
        yield Need("pr_ready", task.id, task.pr_url, since)
    elif ending == "done" and log.declared.note.startswith("ready in branch"):
        yield Need("pr_ready", task.id, log.declared.note, since)
    elif task.endpoint.gone and not ending:
        closed = task.endpoint.agent == "missing"
        how = "its window is closed" if closed else "the agent exited and left a shell"
        yield Need("dead", task.id, f"was working, but {how}" if _was_working(task) else how)


def question_needs(task_id: str, log: StatusLog, decisions: Iterable[Event]) -> Iterator[Need]:
    # The fold skips a line with a bad key, but it is a question all the same.
    skipped = [log.last] if log.last.verb in OPENING and not log.last.moves_its_key else []
    for event in (*decisions, *skipped):
        since, key = _time_of(event, log), event.key if event.moves_its_key and event.key else ""
        if key.startswith(REPLY_KEY_PREFIX):
            corr = key.removeprefix(REPLY_KEY_PREFIX)
            if corr not in log.replies:
                request = event.note.partition(" request=")[2] or event.note
                yield Need("overdue", task_id, request, since, corr)
        else:
            yield Need(_KIND_OF_VERB[event.verb], task_id, event.note, since, key)


def pane_needs(agent: str, glance: Glance | None) -> Iterator[Need]:
    if glance and glance.need:
        yield Need(glance.need, agent, glance.words, glance.since, from_pane=True)


def first_mate_needs(glance: Glance | None, listed: Sequence[Need]) -> list[Need]:
    """Return what its pane waits for, unless it only passes on a question that is listed."""
    if glance and glance.need == "asks":
        asked = glance.words.casefold()
        summaries = (one_line(need.summary[:400]).casefold() for need in listed)
        if any(summary.endswith("?") and summary in asked for summary in summaries):
            return []
    return list(pane_needs(FIRST_MATE, glance))


def dead_first_mate(first_mate: FirstMate, own_home: bool) -> Iterator[Need]:
    """In a firstmate home a stale lock may only mean a harness that we do not know."""
    word = first_mate_condition(first_mate).word
    if word == "exited" or (word == "gone" and own_home):
        yield Need("dead", FIRST_MATE, "its session has ended, so nobody leads the crew")


def unheard_needs(
    first_mate: FirstMate, wakes: Iterable[Wake], notes: Iterable[Note], now: float
) -> Iterator[Need]:
    """Yield what was left for the first mate and has lain there. It reads them between turns."""
    if first_mate.glance and first_mate.glance.busy:
        return
    waiting = [note for note in notes if note.state in ("queued", "not announced")]
    for note in waiting:
        if abs(now - note.at) >= UNHEARD_SECONDS:
            summary = f"note not picked up: {one_line(note.body[:200])}"
            yield Need("unheard", FIRST_MATE, summary, note.at, note.id)
    of_notes = {wake_key(note.id) for note in waiting}
    # The queue is in order of arrival, and one item stands for all of it.
    oldest = next((w for w in wakes if w.kind != "heartbeat" and w.key not in of_notes), None)
    if oldest and (at := parse_epoch(oldest.epoch)) and abs(now - at) >= UNHEARD_SECONDS:
        summary = f"wake not picked up: {one_line(oldest.payload[:200])}"
        yield Need("unheard", FIRST_MATE, summary, at, "wakes")


def hold_needs(backlog: Iterable[Row]) -> Iterator[Need]:
    for row in backlog:
        if row.captain_actionable:
            yield Need("hold", row.id, f"{row.title}: {row.hold_reason}")


def reply_needs(requests: Iterable[Request]) -> Iterator[Need]:
    for request in requests:
        if request.overdue:
            corr, record = request.corr, request.record
            yield Need("overdue", record.task_id, record.summary, record.epoch("created"), corr)


def _was_working(task: Task) -> bool:
    return task.busy.state == "busy" or task.log.last.verb == "working"


def _time_of(event: Event, log: StatusLog) -> float | None:
    """The log's own time tells when its last line was written, and nothing of earlier lines."""
    unstamped_last = event.offset == log.last.offset and "[at=" not in event.raw
    return event.at or (log.modified if unstamped_last else None)
