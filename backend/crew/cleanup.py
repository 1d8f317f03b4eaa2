"""Removing a task's window, worktree, branch and records, but never its unlanded work."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from backend.core.files import first_line, read_text, write_atomically
from backend.crew.bridge import stop_watcher
from backend.crew.losses import losses_of, remove_worktree
from backend.crew.own import Refused, task_record
from backend.crew.projects import project_lock
from backend.crew.start import starting_mark
from backend.crew.turns import forget_turns
from backend.home import ledger
from backend.home.backlog_edit import editing
from backend.home.meta import Meta, read_meta, task_lock
from backend.home.paths import Home, home_at
from backend.send.speaker import speaking_agent
from backend.tmux.runner import Tmux
from backend.tmux.windows import close_window
from backend.watch.queue import forget_task

Blocker = Callable[[Home, str], Iterable[str]]
"""Gives the reasons, if any, why a task must stay. Confirming a discard does not lift them."""


class WouldLose(Refused):
    def __init__(self, task_id: str, losses: Sequence[str]) -> None:
        listed = "".join(f"\n  {loss}" for loss in losses)
        super().__init__(
            f"REFUSED: cleaning up {task_id} would lose:{listed}\nLand it first. "
            "Only the captain can discard it, in the cockpit or at a terminal"
        )
        self.losses = tuple(losses)


def cleanup_task(
    home: Home,
    tmux: Tmux,
    task_id: str,
    blockers: Sequence[Blocker] = (),
    *,
    confirmed: Sequence[str] = (),
) -> None:
    """Clean up. ``confirmed`` holds the losses that the captain saw and agreed to: no others."""
    if confirmed and speaking_agent():
        raise Refused("only the captain can discard work")
    closing = home.task_file(task_id, "backlog-close")
    with task_lock(home, task_id):
        if read_meta(home, task_id) or not closing.exists():
            meta = task_record(home, task_id)
            if reasons := [reason for blocker in blockers for reason in blocker(home, task_id)]:
                raise _recorded(home, task_id, Refused(f"REFUSED: {'; '.join(reasons)}"))
            _refuse_losses(home, task_id, meta, confirmed)
            close_window(tmux, meta.target)
            _refuse_losses(home, task_id, meta, confirmed)  # It may have written as it stopped.
            if not closing.exists():
                write_atomically(closing, f"{_ending(home, task_id, meta, confirmed)}\n")
            _remove_workplace(home, tmux, task_id, meta)
            _close_row(home, task_id, first_line(closing))
            ledger.record(home, "cleaned_up", task_id)
            home.task_file(task_id, "meta").unlink()
        _remove_records(home, task_id)
        closing.unlink()


def _refuse_losses(home: Home, task_id: str, meta: Meta, confirmed: Sequence[str]) -> None:
    losses = losses_of(home, task_id, meta)
    if set(losses) - set(confirmed):
        raise _recorded(home, task_id, WouldLose(task_id, losses))


def _recorded(home: Home, task_id: str, refusal: Refused) -> Refused:
    write_atomically(home.task_file(task_id, "teardown-refused"), f"{refusal}\n")
    return refusal


def _ending(home: Home, task_id: str, meta: Meta, confirmed: Sequence[str]) -> str:
    """Return the verb and the evidence for the backlog's row."""
    if confirmed:
        return "done - discarded by the captain"
    if landed := first_line(home.task_file(task_id, "landed")):
        return f"merged {landed.partition(' ')[2] or '- local main'}"
    return f"reported data/{task_id}/report.md" if home.report(task_id).exists() else "done"


def _remove_workplace(home: Home, tmux: Tmux, task_id: str, meta: Meta) -> None:
    if meta.kind == "secondmate":
        stop_watcher(home_at(Path(meta.worktree)), tmux)
        registry = home.data / "secondmates.md"
        rows = (read_text(registry) or "").splitlines(keepends=True)
        write_atomically(registry, "".join(r for r in rows if not r.startswith(f"- {task_id} ")))
        return
    clone = Path(meta.get("project"))
    with project_lock(home, clone.name):
        remove_worktree(clone, Path(meta.worktree), meta.get("branch"))


def _close_row(home: Home, task_id: str, ending: str) -> None:
    with editing(home) as backlog:
        row = backlog.row(task_id)
        if row and row.hold_kind == "captain":  # The question outlives the worker.
            backlog.move(task_id, "queued")
        elif row and row.state != "done":
            backlog.finish(task_id, *ending.split(" ", 1))


def _remove_records(home: Home, task_id: str) -> None:
    for suffix in ("status", "landing", "landed", "teardown-refused"):
        home.task_file(task_id, suffix).unlink(missing_ok=True)
    shutil.rmtree(home.task_file(task_id, "inbox"), ignore_errors=True)
    starting_mark(home, task_id).unlink(missing_ok=True)
    forget_turns(home, task_id)
    forget_task(home, task_id)
    ledger.forget(home, task_id)
