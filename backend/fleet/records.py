"""A home's per-task records and pending replies, kept current by reading only what changed."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import list_names, modified, read_text
from backend.fleet.cache import FileCache
from backend.home.busy import Verdict, busy_verdict
from backend.home.capabilities import Rules, rules_of
from backend.home.events import (
    MAIL_ARMED,
    RELAY_TOKEN,
    event_sources,
    names_relay_token,
    registered_checks,
    unhandled_results,
)
from backend.home.inbox import Note, inbox_dir, read_notes
from backend.home.meta import Meta, parse_meta
from backend.home.paths import Home
from backend.home.replies import CORR, PendingReply, parse_reply, replies_dir
from backend.home.status import StatusLog, StatusReader, is_task_log
from backend.home.supervision import session_lock

_SUFFIXES = ("meta", "status", "busy-state", "busy-gen")


class TaskRecords(NamedTuple):
    meta: Meta | None
    """None for a log whose task record is gone."""
    log: StatusLog
    busy: Verdict
    worktree_exists: bool
    recorded: float | None
    landed: float | None


class Records:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.cache = FileCache()
        self.rules = Rules()
        self.tasks: dict[str, TaskRecords] = {}
        self.replies: dict[str, PendingReply] = {}
        self.checks: tuple[str, ...] = ()
        self.event_sources: tuple[str, ...] = ()
        self.unhandled_events: tuple[str, ...] = ()
        self.notes: tuple[Note, ...] = ()
        self.polling = False
        self._files: dict[str, tuple[list[Path], StatusReader]] = {}
        self._generation: object = None

    def sweep(self) -> None:
        """Look at everything, for the first read and for mounts that give no events."""
        home = self.home
        with self.cache.reporting(home.root):
            if not os.path.isdir(home.root):
                raise Unreadable(home.root, "the home is gone")
            self._probe_rules()
        with self.cache.reporting(home.state):
            names = set(list_names(home.state))
            logged = {
                name.rpartition(".")[0] for name in names if name.endswith((".meta", ".status"))
            }
            for task_id in logged | self.tasks.keys():
                self._read_task(task_id)
            self.checks = registered_checks(names)
            self.polling = "x-watch.check.sh" in names or (home.own and self._polls(names))
        with self.cache.reporting(home.state / "procevent"):
            self.event_sources, self.unhandled_events = event_sources(home), unhandled_results(home)
        with self.cache.reporting(replies_dir(home)):
            # Resolved records pile up and never change again.
            settled = {corr for corr, reply in self.replies.items() if reply.phase == "resolved"}
            listed = set(list_names(replies_dir(home)))
            for corr in (listed | self.replies.keys()) - (settled & listed):
                self._read_reply(corr)
        self._read_notes()
        self.cache.parsed(session_lock(home), str)  # The survey reads it, but lists no problems.

    def update(self, paths: Collection[str]) -> None:
        """Read the files that are known to have changed."""
        self.cache.forget(paths)
        state, replies = str(self.home.state), str(replies_dir(self.home))
        for folder, name in map(os.path.split, paths):
            task_id, _, suffix = name.rpartition(".")
            if folder == state and suffix in (*_SUFFIXES, "landed"):
                self._read_task(task_id)
            elif folder == replies:
                self._read_reply(name)
        inbox = str(inbox_dir(self.home))
        if any(path.startswith(inbox) for path in paths):
            self._read_notes()

    def _polls(self, state_names: Collection[str]) -> bool:
        """Whether an own home's watcher has mail or Relay to poll."""
        in_file = self.cache.parsed(self.home.root / ".env", names_relay_token)
        token = os.environ.get(RELAY_TOKEN)
        return MAIL_ARMED in state_names or bool(in_file if token is None else token.strip())

    def _read_notes(self) -> None:
        with self.cache.reporting(inbox_dir(self.home)):
            if (notes := read_notes(self.home)) != self.notes:
                self.notes = notes
            for note in notes:
                if not note.handled:  # ``read_notes`` lists one that it cannot read as a note.
                    read_text(inbox_dir(self.home) / f"{note.id}.note")

    def _probe_rules(self) -> None:
        # Firstmate updates itself in place, and git replaces files, which touches their folder.
        generation = (self.home.own, modified(self.home.root / "bin"))
        if generation != self._generation:
            self.rules, self._generation = rules_of(self.home), generation
            for task_id in list(self._files):
                self._drop(task_id)

    def _read_task(self, task_id: str) -> None:
        if task_id not in self._files:
            if not is_task_log(task_id):
                return
            paths = [self.home.task_file(task_id, suffix) for suffix in _SUFFIXES]
            self._files[task_id] = paths, StatusReader(paths[1], self.rules)
        (meta_path, log_path, busy_path, generation_path), reader = self._files[task_id]
        cache = self.cache
        meta = cache.parsed(meta_path, parse_meta)
        recorded = modified(meta_path)
        if meta is None and os.path.lexists(meta_path):
            meta = Meta({})  # Unreadable, and listed as a problem, but still a task.
        log = cache.loaded(log_path, reader.read)
        if meta is None and not os.path.lexists(log_path):
            self._drop(task_id)
            return
        record = cache.parsed(busy_path, str)
        generation = None if record is None else cache.parsed(generation_path, str)
        records = TaskRecords(
            meta,
            log or StatusLog(),
            busy_verdict(meta.harness if meta else "", record, generation),
            meta is not None and os.path.isdir(meta.worktree),
            recorded,
            modified(meta_path.with_suffix(".landed")) if self.home.own else None,
        )
        if self.tasks.get(task_id) != records:  # Readers compare by identity.
            self.tasks[task_id] = records

    def _drop(self, task_id: str) -> None:
        paths, _ = self._files.pop(task_id)
        self.cache.forget(map(str, paths))
        self.tasks.pop(task_id, None)

    def _read_reply(self, corr: str) -> None:
        if CORR.fullmatch(corr):
            if reply := self.cache.parsed(replies_dir(self.home) / corr, parse_reply):
                self.replies[corr] = reply
            else:
                self.replies.pop(corr, None)
