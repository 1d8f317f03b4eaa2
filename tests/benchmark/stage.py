"""The fleets that the benchmark runs on, and the programs that it compares."""

import os
import random
import shutil
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from backend.home.paths import home_at
from tests.support import probe
from tests.support.fleet import Fleet
from tests.support.waiting import until

COCKPIT = str(Path(sys.executable).with_name("cockpit"))
POLLING = str(Path(__file__).with_name("polling_baseline.py"))
LIVE = "a-live"
"""The task whose pane echoes keys. Its name puts it at the top of the fleet."""

_WORDS = Path(os.__file__).read_text().split()
_IDLE_SCREEN = "\x1b[2J\x1b[H{body}\r\n{token}\r\n\r\n{rule}\r\n❯ \r\n{rule}\x1b[A\x1b[3G"


@dataclass
class Stage:
    fleet: Fleet
    pane: str

    @property
    def status_file(self):
        return self.fleet.home.task_file(LIVE, "status")

    @contextmanager
    def running(self, program, terminal=probe.Terminal, *, typing=True):
        """Yield a terminal on the live pane, and the milliseconds that it took to show it."""
        server = self.fleet.server
        # Afresh, because a resize scrolls the ready word away.
        server.run("respawn-pane", "-k", "-t", self.pane, ";", "select-window", "-t", self.pane)
        until(lambda: probe.READY in server.run("capture-pane", "-p", "-t", self.pane))
        argv = {
            "cockpit": [COCKPIT, "--task", LIVE],
            "polling": [sys.executable, POLLING, server.socket, self.pane, str(self.status_file)],
            "tmux attach": server.argv("attach"),
        }[program]
        with terminal(argv) as term:
            launch = probe.first_frame(term, probe.READY)
            if program == "cockpit" and typing:
                term.send("\r")
            yield term, launch


def sentence(rng, words=9):
    return " ".join(word for word in rng.choices(_WORDS, k=words) if word.isalpha())


@contextmanager
def stage(*, tasks=30, panes=30, stream=50, backlog=30, log_bytes=200_000, size=(160, 48)):
    """Yield a fleet of idle agents, and one pane that echoes keys and prints ``stream`` lines/s."""
    rng = random.Random()  # Unseeded, so that nothing can be tuned to the text.
    with tempfile.TemporaryDirectory() as scratch, probe.TmuxServer(shutil.which("tmux")) as server:
        home = home_at(Path(scratch, "home"))
        for folder in (home.state, home.data, home.config):
            folder.mkdir(parents=True)
        environment = {
            "FM_HOME": str(home.root),
            "COCKPIT_TMUX_SOCKET": server.socket,
            "XDG_STATE_HOME": f"{scratch}/state",
            "XDG_CONFIG_HOME": f"{scratch}/config",
        }
        fleet = Fleet(home, server, Path(scratch, "fleet"))
        fleet.size = size
        fleet.first_mate(shows=_idle_screen(rng, "FIRSTMATE"))
        server.run("set-option", "-g", "status", "off")
        pane = fleet.window(f"fm-{LIVE}", probe.echo_command(stream))
        fleet.record(LIVE, "working: streaming")
        for number in range(1, tasks):
            name = f"task-{number:03}"
            if number < panes:
                fleet.agent(f"fm-{name}", shows=_idle_screen(rng, token_of(number)))
            lines = [f"working: {sentence(rng)}" for _ in range(50)]
            repeats = max(1, log_bytes // tasks // len("\n".join(lines)))
            fleet.record(name, *lines * repeats, "paused: waiting for a review")
        rows = [
            f"- [ ] row-{n} - {sentence(rng)} (repo: shop) (kind: ship)" for n in range(backlog)
        ]
        (home.data / "backlog.md").write_text("\n".join(["## Queued", *rows, ""]))
        with patch.dict(os.environ, environment):
            yield Stage(fleet, pane)


def token_of(number):
    """Return the word that only this task's pane shows."""
    return f"PANE{number:03}X"


def _idle_screen(rng, token):
    body = "\r\n".join(f"\x1b[3{n % 7 + 1}m● \x1b[m{sentence(rng, 14)}" for n in range(30))
    return _IDLE_SCREEN.format(body=body, token=token, rule="─" * 100)
