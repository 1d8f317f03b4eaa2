"""``state/<id>.meta``: the record that makes a task."""

from collections.abc import Mapping
from typing import NamedTuple

from backend.core.files import list_names, read_text
from backend.home.fields import parse_fields
from backend.home.paths import TASK_ID, Home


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


def task_ids(home: Home) -> list[str]:
    stems = (name[:-5] for name in list_names(home.state) if name.endswith(".meta"))
    return sorted(filter(TASK_ID.fullmatch, stems))
