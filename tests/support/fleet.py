"""A home and a private tmux server, filled in the way that firstmate fills them."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from backend.fleet.reader import read_fleet
from backend.home.fields import format_fields
from backend.tmux.runner import tmux_at
from tests.support.waiting import until

RECORDER = Path(__file__).with_name("recorder.py")
RECORDINGS = Path(__file__).parents[1] / "recordings"


def cockpit(*arguments, **options):
    """Run the command line as a user would."""
    argv = [sys.executable, "-P", "-m", "cockpit", *map(str, arguments)]
    return subprocess.run(argv, **{"capture_output": True, "encoding": "utf-8", **options})


@dataclass
class Agent:
    fleet: Fleet
    pane: str
    received_file: Path

    @property
    def received(self):
        return self.received_file.read_bytes()

    def wait_to_receive(self, expected):
        until(lambda: len(self.received) >= len(expected), lambda: f"got {self.received!r}")
        assert self.received == expected

    def ask(self, format_):
        return self.fleet.server.run("display-message", "-p", "-t", self.pane, format_)

    def screen(self):
        return self.fleet.server.run("capture-pane", "-p", "-t", self.pane)

    def show(self, text):
        """Print on the agent's terminal, as if the agent had."""
        with open(os.open(self.ask("#{pane_tty}"), os.O_WRONLY | os.O_NOCTTY), "wb") as tty:
            tty.write(text.encode())


class Fleet:
    def __init__(self, home, server, scratch):
        self.home, self.server, self.scratch = home, server, scratch
        self.tmux = tmux_at(server.socket)
        self.session = "firstmate"
        self.size = (100, 30)
        self._agents = 0
        scratch.mkdir(parents=True)

    def window(self, name, command, *, session=None):
        """Open a named window that runs a shell command, and return its pane id."""
        pane = self.server.new_pane(command, session=session or self.session, size=self.size)
        self.server.run("rename-window", "-t", pane, name)
        return pane

    def program(self, harness, *arguments):
        """Return a command that runs Python under a harness's name, as tmux and ps see it."""
        link = self.scratch / harness
        if not link.exists():
            link.symlink_to(os.path.realpath(sys.executable))
        return shlex.join([str(link), "-I", "-S", *map(str, arguments)])

    def agent(self, window, *, harness="claude", shows="", session=None, then_shell=False):
        """Open a window with a recorder in it, and wait until that reads keys."""
        self._agents += 1
        received = self.scratch / f"{self._agents}.received"
        command = self.program(harness, RECORDER, received, shows)
        command = f"{command}; exec sh" if then_shell else f"exec {command}"
        pane = self.window(window, command, session=session)
        until(received.exists)
        return Agent(self, pane, received)

    def first_mate(self, **options):
        agent = self.agent("bridge", **options)
        (self.home.state / ".lock").write_text(agent.ask("#{pane_pid}") + "\n")
        self.beat()
        return agent

    def task(self, task_id, *lines, harness="claude", meta=None, **options):
        """Start a worker, then write its record and its status lines."""
        agent = self.agent(f"fm-{task_id}", harness=harness, **options)
        self.record(task_id, *lines, harness=harness, **(meta or {}))
        return agent

    def record(self, task_id, *lines, **fields):
        worktree = self.scratch / f"worktree-{task_id}"
        worktree.mkdir(exist_ok=True)
        defaults = {"window": f"{self.session}:fm-{task_id}", "worktree": worktree}
        text = format_fields({**defaults, "harness": "claude", "kind": "ship", **fields})
        draft = self.home.state / ".draft"
        draft.write_text(text)
        draft.replace(self.home.task_file(task_id, "meta"))
        self.log(task_id, *lines)

    def log(self, task_id, *lines):
        with self.home.task_file(task_id, "status").open("a", encoding="utf-8") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def busy(self, task_id, state, source="claude-hook", at=1799000000):
        self.home.task_file(task_id, "busy-gen").write_text("g1\n")
        record = f"v1 gen=g1 seq=1 state={state} source={source} event=test ts={at}\n"
        self.home.task_file(task_id, "busy-state").write_text(record)

    def beat(self):
        (self.home.state / ".last-watcher-beat").touch()

    def snapshot(self):
        return read_fleet(self.home, self.tmux)
