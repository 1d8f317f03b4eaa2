"""Times `cockpit send` of prose to an idle stand-in agent, against fm-send.sh in the same run.

Usage: python -m tests.benchmark.sending [FIRSTMATE_DIR]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from backend.home.paths import home_at
from backend.send.clerk import clerk_lock
from backend.send.outbox import Outbox
from backend.send.turns import is_held
from tests.support.composer_agent import start_task
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer
from tests.support.waiting import until


def measure(firstmate_dir=None, count=9):
    """Return each sender's median milliseconds from launch to exit 0. They take turns."""
    with tempfile.TemporaryDirectory() as scratch, TmuxServer(shutil.which("tmux")) as server:
        home = home_at(Path(scratch, "home"))
        home.state.mkdir(parents=True)
        senders = {"cockpit send": [sys.executable, "-P", "-m", "cockpit", "send"]}
        if firstmate_dir:
            shutil.copytree(Path(firstmate_dir, "bin"), home.root / "bin")
            senders["fm-send.sh"] = [home.root / "bin" / "fm-send.sh"]
        environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ},
            "FM_HOME": str(home.root),
            "TMUX": f"{server.socket},0,0",
            "XDG_STATE_HOME": f"{scratch}/state",
            "XDG_CONFIG_HOME": f"{scratch}/config",
        }
        fleet = Fleet(home, server, Path(scratch, "fleet"))
        agent = start_task(fleet, "t1")
        samples = {name: [] for name in senders}
        with patch.dict(os.environ, environment, clear=True):
            for number in range(count):
                for name, argv in senders.items():
                    started = time.perf_counter()
                    subprocess.run([*argv, "t1", f"step {number}"], check=True, capture_output=True)
                    samples[name].append((time.perf_counter() - started) * 1000)
                    # So that every send of ours pays for starting a clerk.
                    Outbox(home, fleet.tmux).flush()
                    until(lambda: not is_held(clerk_lock(home)))
        assert len(agent.turns) == count * len(senders)
    return {name: statistics.median(times) for name, times in samples.items()}


def main():
    medians = measure(next(iter(sys.argv[1:]), os.environ.get("FIRSTMATE_DIR")))
    for name, milliseconds in medians.items():
        print(f"{name:14}{milliseconds:6.0f} ms")
    if "fm-send.sh" in medians:
        print(f"{'ratio':14}{medians['cockpit send'] / medians['fm-send.sh']:6.2f}")


if __name__ == "__main__":
    main()
