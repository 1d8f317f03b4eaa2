"""``state/<id>.meta``: the record that makes a task."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import UsageError
from backend.core.files import list_names, read_text, write_atomically
from backend.home.fields import format_fields, parse_fields
from backend.home.paths import TASK_ID, Home

_LOCK_SECONDS = 60


class Meta(NamedTuple):
    fields: Mapping[str, str]

    def get(self, key: str) -> str:
        return self.fields.get(key, "")

    @property
    def kind(self) -> str:
        return self.get("kind") or "ship"

    @property
    def harness(self) -> str:
        return self.get("harness")

    @property
    def worktree(self) -> str:
        return self.get("worktree")

    @property
    def remote_host(self) -> str:
        return self.get("remote_host")

    @property
    def backend(self) -> str:
        if self.remote_host:
            return self.get("remote_backend") or "unknown"
        return self.get("backend") or "tmux"

    @property
    def target(self) -> str:
        if self.remote_host:
            return self.get("remote_target")
        return (self.backend == "orca" and self.get("terminal")) or self.get("window")

    @property
    def on_local_tmux(self) -> bool:
        return self.backend == "tmux" and not self.remote_host

    @property
    def projects(self) -> list[str]:
        return [name.strip() for name in self.get("projects").split(",") if name.strip()]


def parse_meta(text: str) -> Meta:
    return Meta(parse_fields(text))


def read_meta(home: Home, task_id: str) -> Meta | None:
    """Return a task's record. An id that could leave ``state/`` has none."""
    text = read_text(home.task_file(task_id, "meta")) if TASK_ID.fullmatch(task_id) else None
    return None if text is None else parse_meta(text)


def task_lock(home: Home, task_id: str) -> AbstractContextManager[Path]:
    from backend.home.locks import locked  # Readers need none of it, and start faster without.

    if not TASK_ID.fullmatch(task_id):
        raise UsageError(f"{task_id!r} is not a task id")
    return locked(home.state / f".meta-{task_id}.lock", _LOCK_SECONDS)


def write_meta(home: Home, task_id: str, fields: Mapping[str, object]) -> None:
    """Publish a record in an own home. The caller holds the task's lock."""
    write_atomically(home.task_file(task_id, "meta"), format_fields(fields))


def task_ids(home: Home) -> list[str]:
    stems = (name[:-5] for name in list_names(home.state) if name.endswith(".meta"))
    return sorted(filter(TASK_ID.fullmatch, stems))
