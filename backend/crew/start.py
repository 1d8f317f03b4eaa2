"""Starting a task: worktree, branch, brief, window, record and backlog row, all or nothing.

A failure undoes what was made. A kill cannot, so ``state/.<id>.starting`` says how far the start
had come, and the same command finishes it.
"""

import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from backend.core.errors import CockpitError, UsageError
from backend.core.files import first_line, write_atomically
from backend.core.git import commit_of, run_git
from backend.core.harnesses import Harness
from backend.crew.briefs import launch_line, save_request, saved_request, write_brief
from backend.crew.launch import choose_harness, launch_agent
from backend.crew.losses import losses_of, remove_worktree
from backend.crew.own import Refused, checked_task_id, crew_folder, window_target
from backend.crew.projects import base_branch, catch_up, find_project, project_lock
from backend.crew.turns import forget_turns, new_generation
from backend.home import ledger
from backend.home.backlog_edit import Backlog, editing, find_row
from backend.home.backlog_row import Row
from backend.home.meta import Meta, read_meta, task_lock, write_meta
from backend.home.paths import Home
from backend.tmux.runner import Tmux
from backend.tmux.windows import close_window, find_window

MAX_REQUEST_CHARS = 200_000

_MAKING, _MADE = "making-worktree", "worktree-made"


def queue_task(
    home: Home,
    task_id: str,
    project: str,
    text: str,
    *,
    scout: bool = False,
    blocked_by: Sequence[str] = (),
) -> None:
    """File work in the backlog without starting it."""
    checked_task_id(task_id)
    find_project(home, project)
    _check_request(text)
    with editing(home) as backlog:
        if row := backlog.row(task_id):
            raise Refused(f"{task_id} is already {row.state.replace('_', ' ')}; choose another id")
        if unknown := [blocker for blocker in blocked_by if not backlog.row(blocker)]:
            raise Refused(f"the backlog has no {', '.join(unknown)} to wait for")
        save_request(home, task_id, text)
        backlog.add(task_id, text, blocked_by)
        _describe(backlog, task_id, project, "scout" if scout else "ship")


def start_task(
    home: Home,
    tmux: Tmux,
    task_id: str,
    project: str = "",
    text: str = "",
    *,
    scout: bool = False,
    harness: str = "",
) -> Meta:
    """Start new work, or queued work, whose row supplies what is not given."""
    checked_task_id(task_id)
    with task_lock(home, task_id):
        row, meta = find_row(home, task_id), read_meta(home, task_id)
        if not starting_mark(home, task_id).exists():
            _check_free(task_id, row, meta)
        if meta is None:
            project = project or (row.repo if row else "")
            if not project:
                raise UsageError(f"{task_id} is not queued with a project, so give --project NAME")
            if row and not text.strip():
                text = saved_request(home, task_id) or "\n".join((row.title, *row.body_lines))
            _check_request(text)
            kind = "scout" if scout or (row and row.kind == "scout") else "ship"
            meta = _launch(home, tmux, task_id, project, text, kind, choose_harness(home, harness))
        else:
            _file_row(home, task_id, meta)
        name = Path(meta.get("project")).name
        details = {"kind": meta.kind, "project": name, "harness": meta.harness, "model": None}
        ledger.record(home, "dispatched", task_id, **details)
        starting_mark(home, task_id).unlink()
        return meta


def starting_mark(home: Home, task_id: str) -> Path:
    return home.state / f".{task_id}.starting"


def _check_request(text: str) -> None:
    if not text.strip():
        raise UsageError("say what the task is")
    if len(text) > MAX_REQUEST_CHARS:
        raise UsageError(f"a task's text can have {MAX_REQUEST_CHARS:,} characters at most")


def _check_free(task_id: str, row: Row | None, meta: Meta | None) -> None:
    if meta:
        raise Refused(f"{task_id} is already in flight; to restart its agent, use task relaunch")
    if row and row.state == "done":
        raise Refused(f"{task_id} is already done; choose another id")
    if row and row.unresolved_blocker_ids:
        raise Refused(f"{task_id} is blocked by {', '.join(row.unresolved_blocker_ids)}")
    if row and row.hold_reason:
        raise Refused(f"{task_id} is held ({row.hold_reason}); use task answer --release first")


def _launch(
    home: Home, tmux: Tmux, task_id: str, project: str, text: str, kind: str, harness: Harness
) -> Meta:
    mode, clone = find_project(home, project).mode, home.projects / project
    worktree, target = crew_folder(home) / task_id, window_target(home, f"fm-{task_id}")
    fields = {
        "window": target,
        "worktree": str(worktree),
        "project": str(clone),
        "branch": f"fm/{task_id}",
        "harness": harness.name,
        "kind": kind,
        **({"mode": mode, "yolo": "off"} if kind == "ship" else {}),
        "spawn_gen": f"s{int(time.time())}.{os.getpid()}",
    }
    meta, mark = Meta(fields), starting_mark(home, task_id)
    stage, _, earlier_project = first_line(mark).partition(" ")
    if not stage:
        if worktree.exists() or commit_of(clone, f"refs/heads/fm/{task_id}"):
            raise Refused(f"{worktree} or the branch fm/{task_id} exists; choose another id")
        if find_window(tmux, target):
            raise Refused(f"a window is already named {target}; choose another id")
    elif earlier_project != project:
        raise Refused(f"a start of {task_id} in {earlier_project} was cut short; finish that one")
    with ExitStack() as undo:

        def on_failure(step: Callable[[], object]) -> None:
            def attempt() -> None:
                with suppress(CockpitError, OSError):
                    step()

            undo.callback(attempt)

        if not stage:
            write_atomically(mark, f"{_MAKING} {project}\n", durable=False)
        on_failure(lambda: _abandon(home, task_id, meta))
        if stage != _MADE:
            _make_worktree(home, clone, worktree, meta.get("branch"))
            write_atomically(mark, f"{_MADE} {project}\n")
        save_request(home, task_id, text)
        write_brief(home, task_id, meta, base_branch(clone))
        fields["busy_gen"] = new_generation(home, task_id, harness)
        on_failure(lambda: close_window(tmux, target))
        launch_agent(home, tmux, target, harness, task_id, worktree, launch_line(home, task_id))
        on_failure(home.task_file(task_id, "meta").unlink)
        write_meta(home, task_id, fields)
        _file_row(home, task_id, meta)
        undo.pop_all()
    return meta


def _make_worktree(home: Home, clone: Path, worktree: Path, branch: str) -> None:
    worktree.parent.mkdir(mode=0o700, exist_ok=True)
    with project_lock(home, clone.name):
        if worktree.exists():  # Half made by a killed start. No agent has been in it.
            remove_worktree(clone, worktree, branch)
        catch_up(clone)
        base = f"refs/heads/{base_branch(clone)}"
        run_git(clone, "worktree", "add", "-q", "--no-track", "-B", branch, str(worktree), base)


def _abandon(home: Home, task_id: str, meta: Meta) -> None:
    """Undo a start, unless its agent has already done some work. Then a rerun keeps that."""
    clone, mark = Path(meta.get("project")), starting_mark(home, task_id)
    if first_line(mark).startswith(_MADE) and losses_of(home, task_id, meta):
        return
    with project_lock(home, clone.name):
        remove_worktree(clone, Path(meta.worktree), meta.get("branch"))
    forget_turns(home, task_id)
    home.task_file(task_id, "status").unlink(missing_ok=True)
    home.brief(task_id).unlink(missing_ok=True)
    mark.unlink()
    if not find_row(home, task_id) and not home.report(task_id).exists():
        shutil.rmtree(home.data / task_id, ignore_errors=True)


def _file_row(home: Home, task_id: str, meta: Meta) -> None:
    with editing(home) as backlog:
        if not backlog.row(task_id):
            backlog.add(task_id, saved_request(home, task_id))
        _describe(backlog, task_id, Path(meta.get("project")).name, meta.kind)
        backlog.move(task_id, "in_flight")


def _describe(backlog: Backlog, task_id: str, project: str, kind: str) -> None:
    backlog.tag(task_id, "repo", project)
    backlog.tag(task_id, "kind", kind)
