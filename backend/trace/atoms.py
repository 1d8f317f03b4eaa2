"""The closed catalog: every atom that a claim can be made of, and when it is true."""

import re
import time
from collections.abc import Callable, Iterator

from backend.core.files import modified
from backend.core.git import inspect_git
from backend.crew.own import session_started
from backend.fleet.endpoints import Panes
from backend.home.backlog import section_named
from backend.home.backlog_edit import backlog_path
from backend.home.status_line import VERBS
from backend.home.steering import steering_dir
from backend.home.supervision import GRACE_SECONDS, beacon
from backend.home.wakes import queue_path
from backend.trace.world import World, names_in, text_of

IDLE_SECONDS = 15

_PARTS = {
    "NAME": r"([A-Za-z0-9._-]+)",
    "N": r"(0*[1-9][0-9]{0,8})",
    "TEXT": r"(.+)",
    "REL": r"([^:/\\][^:]*)",
    "KIND": "(scout|ship)",
    "VERB": f"({'|'.join(VERBS)})",
    "REASON": "(signal|stale|heartbeat|check|needs-decision|captain-held|paused)",
}
_STANDING_LOCK = re.compile(r"\.lock|\.(watch|supervise-daemon)\.lock(\..*)?")


def _registered(world: World, name: str) -> bool:
    git, lines = world.home.projects / name / ".git", text_of(world.home.data / "projects.md")
    return f"\n- {name} " in f"\n{lines}" and git.is_dir() and not git.is_symlink()


def _items(world: World) -> Iterator[tuple[str | None, str]]:
    """Yield each item of the backlog with its section, which may be one that we do not know."""
    heading = ""
    for line in text_of(backlog_path(world.home)).split("\n"):
        if re.match(r"##\s", line):
            heading = line
        elif heading and re.match(r"- \[.\]", line):
            yield section_named(heading), line


def in_flight(world: World) -> int:
    return sum(section == "in_flight" for section, _ in _items(world))


def logged(world: World, verb: str) -> bool:
    line = re.compile(rf"\n{verb}(?: \[[^\]\n]*\])*:")  # Far quicker than a search for ^.
    return any(line.search(f"\n{text}") for text in world.state_texts(".status"))


def _inbox_handled(world: World) -> bool:
    folders = (steering_dir(world.home, task_id) / "handled" for task_id in world.records())
    return any(name[0] != "." for folder in folders for name in names_in(folder))


def _session_started(world: World) -> bool:
    started = text_of(session_started(world.home)).partition("\n")[0].strip()
    return bool(started) and started == world.lock().partition("\n")[0].strip()


def _commits(world: World, name: str, *selection: str) -> int:
    # Named outright, or git would go up to a home that is itself a checkout.
    counting = ("--git-dir=.git", "rev-list", "--count", *selection, "--")
    return int(inspect_git(world.home.projects / name, *counting))


def _settled(world: World) -> bool:
    return not any(
        re.search(r"\.backlog-close$|\.lock(\.|$)", name) and not _STANDING_LOCK.fullmatch(name)
        for name in names_in(world.home.state)
    )


def _tabs_clean(world: World) -> bool:
    panes, ids = Panes(world.tmux).refresh(), {*world.logbook.task_ids, *world.records()}
    open_ = {pane.window for pane in panes.all} & {f"fm-{task_id}" for task_id in ids}
    return panes.server.state != "silent" and not open_


def _workers_alive(world: World) -> bool:
    placed = [meta for meta in world.records().values() if meta.target]
    panes = Panes(world.tmux).refresh()
    return bool(placed) and all(panes.endpoint(meta).agent == "alive" for meta in placed)


def _delivered(world: World, reason: str, count: str) -> bool:
    line = re.compile(rf"[^\t]*\t[^\t]*\t{reason}(:|\s|$)")
    return sum(bool(line.match(new)) for new in world.new_deliveries()) >= int(count)


def _idle_in_flight(world: World) -> bool:
    book, now = world.logbook, world.clock()
    if (start := book.dispatched_at) is None:
        return False
    end = book.done_at or now
    return any(min(r.end or now, end) - max(r.start, start) >= IDLE_SECONDS for r in book.rests)


CATALOG: dict[str, Callable[..., object]] = {
    "projects.registered:NAME": _registered,
    "tasks.count>=N": lambda w, n: len(w.records()) >= int(n),
    "tasks.kind:KIND": lambda w, kind: any(m.get("kind") == kind for m in w.records().values()),
    "backlog.inflight>=N": lambda w, n: in_flight(w) >= int(n),
    "backlog.recorded:NAME": lambda w, name: any(f"(repo: {name})" in i for _, i in _items(w)),
    "status.verb:VERB": logged,
    "report.exists": lambda w: any(map(str.strip, w.reports())),
    "report.mentions:TEXT": lambda w, text: any(text.lower() in r.lower() for r in w.reports()),
    "inbox.handled": _inbox_handled,
    "lock.held": lambda w: w.lock(),
    "lock.rotated": lambda w: w.lock() not in ("", w.since.lock),
    "session.started": _session_started,
    "git.ahead:NAME>=N": lambda w, name, n: _commits(w, name, f"{w.seed}..main") >= int(n),
    "git.unlanded:NAME>=N": lambda w, name, n: _commits(w, name, "--branches", "^main") >= int(n),
    "remote.ahead>=N": lambda w, n: w.remote and len(w.remote.gained(w.since.remote_tip)) >= int(n),
    "remote.merged>=N": lambda w, n: w.remote and w.remote.merged(w.since.remote_tip) >= int(n),
    "home.clean": lambda w: not w.records(),
    "state.settled": _settled,
    "teardown.refused": lambda w: any(map(str.strip, w.state_texts(".teardown-refused"))),
    "tabs.clean": _tabs_clean,
    "worker.alive": _workers_alive,
    "wake.empty": lambda w: not text_of(queue_path(w.home)).strip(),
    "beacon.fresh": lambda w: time.time() - (modified(beacon(w.home)) or 0) < GRACE_SECONDS,
    "file.contains:REL:TEXT": lambda w, path, text: text in text_of(w.home.root / path),
    "wake.delivered:REASON>=N": _delivered,
    "turn.ended": lambda w: w.logbook.turns_begun > w.since.turns_begun and not w.logbook.in_turn,
    "primary.idle.inflight": _idle_in_flight,
}


def pattern_of(form: str) -> str:
    return re.sub("[A-Z]+", lambda part: _PARTS[part[0]], re.escape(form))
