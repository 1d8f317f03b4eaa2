"""Everything that the cockpit knows of a fleet at one moment. Immutable, and free of I/O."""

from collections.abc import Mapping
from typing import NamedTuple

from backend.home.away import Posture
from backend.home.backlog_row import Row
from backend.home.busy import Verdict
from backend.home.capabilities import Rules
from backend.home.inbox import Note
from backend.home.meta import Meta
from backend.home.paths import Home
from backend.home.projects import Project
from backend.home.replies import PendingReply
from backend.home.secondmates import Secondmate
from backend.home.status import StatusLog
from backend.home.status_line import Event
from backend.home.supervision import Watcher
from backend.home.wakes import Wake
from backend.tmux.panes import PaneRef

FIRST_MATE = "first mate"
"""Stands where a task id would. No task can have it, because ids hold no spaces."""


class Problem(NamedTuple):
    path: str
    reason: str


class Endpoint(NamedTuple):
    """Where an agent runs, and whether it is still there."""

    exists: bool | None = None
    agent: str | None = None
    """``alive``, ``dead``, ``missing``, ``ambiguous`` or ``unreadable``; None off local tmux."""
    pane: PaneRef | None = None
    harness: str = ""
    """The harness that really runs there, whatever the record says."""
    why_no_view: str = ""

    @property
    def gone(self) -> bool:
        return self.agent in ("dead", "missing")


class Glance(NamedTuple):
    """What was last read from an agent's screen."""

    busy: bool = False
    need: str = ""
    """``dialog``, ``asks`` or ``stuck``, if the screen shows that it waits for somebody."""
    words: str = ""
    """The question, or the text that is stuck."""
    since: float | None = None


class CurrentState(NamedTuple):
    state: str
    source: str
    detail: str


class Task(NamedTuple):
    id: str
    meta: Meta
    log: StatusLog
    decisions: tuple[Event, ...]
    endpoint: Endpoint
    busy: Verdict
    current: CurrentState
    glance: Glance | None
    changed: float | None
    """When its records last said anything."""
    landed: float | None = None
    """When an own home merged its work."""

    @property
    def pr_url(self) -> str:
        return self.meta.get("pr") or self.log.pr_url


class FirstMate(NamedTuple):
    lock: str = "free"
    """``live``, ``stale`` or ``free``."""
    target: str = ""
    endpoint: Endpoint = Endpoint()
    picked: bool = False
    """The captain chose the pane, because the session lock did not lead to one."""
    glance: Glance | None = None


class Request(NamedTuple):
    """A pending reply, with what the secondmate's log already says of it."""

    corr: str
    record: PendingReply
    answer: Event | None
    overdue: bool = False
    fresh: bool = False
    """It was answered lately enough for the reply to be news."""

    @property
    def open(self) -> bool:
        return self.record.phase != "resolved" and self.answer is None


class Need(NamedTuple):
    kind: str
    task: str
    summary: str
    since: float | None = None
    key: str = ""
    """A decision's key, or a reply's correlation id."""
    from_pane: bool = False
    """It was read from the agent's screen, and no record says so."""

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.task}/{self.key}"


class Entry(NamedTuple):
    """One row of the log."""

    id: str
    at: float | None
    task: str
    """A task's id, ``FIRST_MATE``, or empty for the whole fleet."""
    kind: str
    """From a status log: ``working``, ``decision``, ``blocked``, ``paused``, ``done``, ``failed``,
    ``resolved``, ``held``, or ``status`` for any other line. Else ``message``, ``note``, ``reply``,
    ``wake``, ``outcome`` (⛵), ``escalation`` (⚓), ``latch``, or ``gap`` for lines left unread."""
    text: str
    """One line, safe to print."""
    operational: bool = False
    key: str = ""
    """A decision's key, an outcome's sequence number, or the bytes in a gap."""


class Server(NamedTuple):
    state: str = "up"
    """``up``, ``absent``, or ``silent`` while it does not answer and what we show is stale."""
    message: str = ""
    since: float | None = None


class Snapshot(NamedTuple):
    home: Home
    rules: Rules
    server: Server
    first_mate: FirstMate
    tasks: Mapping[str, Task]
    """By id, in order."""
    needs: tuple[Need, ...]
    requests: tuple[Request, ...]
    backlog: tuple[Row, ...]
    projects: Mapping[str, Project]
    secondmates: Mapping[str, Secondmate]
    watcher: Watcher
    wakes: tuple[Wake, ...]
    posture: Posture
    calm: bool
    checks: tuple[str, ...]
    event_sources: tuple[str, ...]
    unhandled_events: tuple[str, ...]
    orphan_logs: Mapping[str, StatusLog]
    """Status logs whose task record is gone."""
    problems: tuple[Problem, ...]
    notes: tuple[Note, ...] = ()
    timeline: tuple[Entry, ...] = ()
    """The newest entries, oldest first. Only a ``Follower`` fills it, from its second snapshot."""

    def endpoint(self, agent: str) -> Endpoint | None:
        """Return the endpoint of a task, or of ``FIRST_MATE``."""
        if agent == FIRST_MATE:
            return self.first_mate.endpoint
        return self.tasks[agent].endpoint if agent in self.tasks else None
