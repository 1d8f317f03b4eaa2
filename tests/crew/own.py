"""An own home on a private tmux server, and fixtures that the crew's and watcher's tests share."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from backend.core.settings import config_path
from backend.crew.founding import init_home
from backend.crew.launch import write_shim
from backend.crew.own import crew_folder
from backend.crew.projects import add_project
from backend.crew.throwaway import PACE_VARIABLE, STAND_IN_GH
from backend.fleet.endpoints import Panes
from backend.home.backlog_edit import find_row
from backend.tmux.runner import tmux_at
from backend.watch.queue import waiting_wakes
from cockpit.cli.main import main

# It does nothing, so that a test can play the worker.
STILL = '[harness.still]\nprocess = "^sleep$"\nlaunch = ["sh", "-c", "exec sleep 600"]\n'


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], encoding="utf-8").strip()


def commit(folder, name, text="ahoy\n"):
    Path(folder, name).write_text(text)
    git(folder, "add", "--", name)
    git(folder, "commit", "-qm", f"Write {name}")
    return git(folder, "rev-parse", "HEAD")


def make_repository(folder, branch="main"):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "--template=", f"--initial-branch={branch}")
    commit(folder, "README.md", "hello\n")
    return folder


def attempt(*words):
    """Run a command in this process."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main(list(map(str, words)))
    return Ran(code, out.getvalue(), err.getvalue())


def run(*words):
    ran = attempt(*words)
    assert ran.code == 0, ran.err
    return ran.out


def refused(*words):
    ran = attempt(*words)
    assert ran.code in (1, 2), ran.out
    return ran.err


class Own:
    def __init__(self, home, server, scratch):
        self.home, self.server, self.scratch = home, server, scratch
        self.tmux = tmux_at(server.socket)
        self.clone = home.projects / "shop"

    def project(self, mode="local-only", branch="main"):
        source = make_repository(self.scratch / "source", branch)
        if mode == "direct-PR":
            git(self.scratch, "clone", "-q", "--template=", "--bare", "source", "shop.git")
            source = self.scratch / "shop.git"
            write_shim(self.scratch / "bin" / "gh", STAND_IN_GH)
        add_project(self.home, "shop", str(source), mode)
        return source

    def start(self, task_id, *options, text="Do the work."):
        run("task", "start", task_id, "--project", "shop", *options, text)
        return self.worktree(task_id)

    def worktree(self, task_id):
        return crew_folder(self.home) / task_id

    def row(self, task_id):
        return find_row(self.home, task_id)

    def panes(self, window):
        return [pane for pane in Panes(self.tmux).refresh().all if pane.window == window]

    def screen(self, window):
        return self.server.run("capture-pane", "-pJ", "-S-", "-t", self.panes(window)[0].ref.id)

    def wakes(self):
        return [wake.payload for wake in waiting_wakes(self.home)]

    def ledger(self):
        path = self.home.state / "fleet-ledger.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def traces_of(self, task_id):
        """Return whatever is left of a task, but for its backlog row and its papers."""
        branches = git(self.clone, "branch", "--list", f"fm/{task_id}").split()
        worktrees = git(self.clone, "worktree", "list", "--porcelain").split()
        files = [*self.home.state.iterdir(), *crew_folder(self.home).glob("*")]
        names = [f.name for f in files if task_id in f.name.replace("-", ".").split(".")]
        # A kill can leave a lock's folder, or a file's draft. Neither is ever read.
        kept = [name for name in names if ".owner." not in name and not name.endswith(".tmp")]
        trees = [path for path in worktrees if path == str(self.worktree(task_id))]
        return [*kept, *branches, *trees, *self.panes(f"fm-{task_id}")]


@pytest.fixture
def plain_git(tmp_path, monkeypatch):
    """git with none of the user's settings, and a home folder with none of tmux's."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.com")


@pytest.fixture
def own(tmp_path, server, monkeypatch, plain_git):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(STILL)
    home = init_home(tmp_path / "my fleet", harness="still")
    monkeypatch.setenv("FM_HOME", str(home.root))
    monkeypatch.setenv(PACE_VARIABLE, "0")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return Own(home, server, tmp_path)


def doomed(step, *words):
    """Return the argv of a command that dies by SIGKILL just before its ``step``th change."""
    return [sys.executable, "-P", str(Path(__file__).with_name("doomed.py")), str(step), *words]
