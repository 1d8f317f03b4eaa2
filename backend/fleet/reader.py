"""Putting records and a survey of tmux together as a snapshot, rebuilding only what changed."""

import time
from collections.abc import Callable, Iterator

from backend.fleet import needs
from backend.fleet.gates import Gates
from backend.fleet.records import Records
from backend.fleet.snapshot import Need, Request, Snapshot, Task
from backend.fleet.state import build_task
from backend.fleet.survey import Survey, Surveyor
from backend.home.away import parse_posture
from backend.home.backlog import as_of, parse_backlog, utc_date
from backend.home.backlog_row import Row
from backend.home.calm import calm_path, parse_calm
from backend.home.meta import Meta
from backend.home.paths import Home
from backend.home.projects import parse_projects
from backend.home.secondmates import parse_secondmates
from backend.home.supervision import Watcher, judge_watcher, watch_lock
from backend.home.wakes import parse_wakes, queue_path
from backend.tmux.runner import Tmux

_REPLY_IS_NEWS_SECONDS = 600


class FleetReader:
    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self.records = Records(home)
        self.gates = Gates()
        self._home = home
        self._clock = clock
        self._built: dict[str, tuple[object, Task, tuple[Need, ...]]] = {}
        self._backlog: tuple[object, tuple[Row, ...], tuple[Need, ...]] = (None, (), ())

    def metas(self) -> dict[str, Meta]:
        return {id_: task.meta for id_, task in self.records.tasks.items() if task.meta}

    def sweep(self) -> None:
        self.records.sweep()
        self.gates.refresh(
            {
                task.meta.worktree: task.log.modified
                for task in self.records.tasks.values()
                if task.meta and task.meta.kind == "ship" and task.worktree_exists
            }
        )

    def snapshot(self, survey: Survey) -> Snapshot:
        home, records, now = self._home, self.records, self._clock()
        parsed = records.cache.parsed
        self._build_tasks(survey)
        tasks = {task_id: task for task_id, (_, task, _) in self._built.items()}
        orphans = {id_: task.log for id_, task in records.tasks.items() if task.meta is None}
        backlog, holds = self._read_backlog(now)
        requests = tuple(self._requests(now))
        found = [need for _, _, task_needs in self._built.values() for need in task_needs]
        for task_id, log in sorted(orphans.items()):
            found += needs.question_needs(task_id, log, log.decisions())
        wakes = parsed(queue_path(home), parse_wakes) or ()
        found += [*holds, *needs.reply_needs(requests)]
        found += needs.first_mate_needs(survey.first_mate.glance, found)
        found += needs.dead_first_mate(survey.first_mate, home.own)
        found += needs.unheard_needs(survey.first_mate, wakes, records.notes, now)
        return Snapshot(
            home=home,
            rules=records.rules,
            server=survey.server,
            first_mate=survey.first_mate,
            tasks=tasks,
            # An escalated reply is both a record and a line in the log.
            needs=needs.in_order({need.id: need for need in found}.values()),
            requests=requests,
            backlog=backlog,
            projects=parsed(home.data / "projects.md", parse_projects) or {},
            secondmates=parsed(home.data / "secondmates.md", parse_secondmates) or {},
            watcher=self._watcher(survey, bool(tasks), now),
            wakes=wakes,
            posture=parse_posture(
                parsed(home.state / ".afk", str), parsed(home.state / ".afk-contract", str)
            ),
            calm=bool(parsed(calm_path(home), parse_calm)),
            checks=records.checks,
            event_sources=records.event_sources,
            unhandled_events=records.unhandled_events,
            orphan_logs=orphans,
            problems=records.cache.problems,
            notes=records.notes,
        )

    def _build_tasks(self, survey: Survey) -> None:
        built, rules = {}, self.records.rules
        for task_id, records in sorted(self.records.tasks.items()):
            if records.meta is None:
                continue
            endpoint = survey.endpoint(task_id, records.meta)
            glance = survey.glances.get(endpoint.pane) if endpoint.pane else None
            gate = self.gates.known.get(records.meta.worktree) if self.gates.known else None
            inputs = (records, rules, endpoint, glance, gate)
            entry = self._built.get(task_id)
            if entry is None or entry[0] != inputs:
                task = build_task(task_id, *inputs)
                entry = inputs, task, tuple(needs.task_needs(task))
            built[task_id] = entry
        self._built = built

    def _read_backlog(self, now: float) -> tuple[tuple[Row, ...], tuple[Need, ...]]:
        rows = self.records.cache.parsed(self._home.data / "backlog.md", parse_backlog) or ()
        inputs = (rows, utc_date(now), self.records.rules)
        if inputs != self._backlog[0]:
            today = as_of(rows, now, self.records.rules)
            self._backlog = inputs, today, tuple(needs.hold_needs(today))
        return self._backlog[1:]

    def _requests(self, now: float) -> Iterator[Request]:
        replies = self.records.replies
        for corr, record in sorted(
            replies.items(), key=lambda r: (r[1].epoch("created") or 0, r[0])
        ):
            task = self.records.tasks.get(record.task_id)
            # Only a running watcher advances a record, so the log is asked too.
            request = Request(corr, record, task.log.replies.get(corr) if task else None)
            if request.open:
                sent = record.epoch("delivered") or record.epoch("created") or now
                late = record.phase != "awaiting_report" or abs(now - sent) > record.grace
                yield request._replace(overdue=late)
            else:
                # Until the watcher has closed the record, the first mate has not seen the reply.
                seen = record.epoch("resolved") or (0 if record.phase == "resolved" else now)
                yield request._replace(fresh=now - seen < _REPLY_IS_NEWS_SECONDS)

    def _watcher(self, survey: Survey, has_tasks: bool, now: float) -> Watcher:
        records, first_mate = self.records, survey.first_mate
        checks = records.rules.checks_need_watcher and records.checks
        needed = bool(has_tasks or records.event_sources or records.polling or checks)
        with records.cache.reporting(watch_lock(self._home)):
            return judge_watcher(
                self._home,
                needed=needed,
                harness=first_mate.endpoint.harness,
                mid_turn=bool(first_mate.glance and first_mate.glance.busy),
                now=now,
            )
        return Watcher(needed, "no-watcher" if needed else "")


def read_fleet(home: Home, tmux: Tmux, clock: Callable[[], float] = time.time) -> Snapshot:
    """Read a fleet once."""
    reader = FleetReader(home, clock)
    reader.sweep()
    survey = Surveyor(home, tmux).survey(reader.metas())
    reader.gates.wait()
    return reader.snapshot(survey)
