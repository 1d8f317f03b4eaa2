"""From a status line's write to the lamp's datagram, on a loopback stand-in.

python -m tests.benchmark.lamp [TASKS...]
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from backend.extras.lamp import COLOURS
from backend.home.paths import home_at
from tests.extras.support import LampStandIn, running
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer

CHANGES = 60


def measure(tasks, folder, server):
    home = home_at(folder / "home")
    home.state.mkdir(parents=True)
    os.environ |= {"COCKPIT_TMUX_SOCKET": server.socket, "FM_HOME": str(home.root)}
    os.environ |= {
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_STATE_HOME": str(folder / "state"),
    }
    fleet = Fleet(home, server, folder / "fleet")
    for number in range(tasks):
        fleet.task(f"t{number}", "working: on it")
    with LampStandIn() as lamp, running("lamp", "--address", lamp.address):
        lamp.next_light()
        for change in range(CHANGES):
            time.sleep(0.15)  # Each change stands alone, and they span several sweeps.
            line, colour = (
                ("resolved: yes\nworking: on", "yellow")
                if change % 2
                else ("blocked: may I?", "red")
            )
            began = time.perf_counter()
            fleet.log("t0", line)
            assert lamp.next_light() == COLOURS[colour]
            yield 1000 * (time.perf_counter() - began)


if __name__ == "__main__":
    for tasks in map(int, sys.argv[1:] or (3, 100)):
        with tempfile.TemporaryDirectory() as name, TmuxServer(shutil.which("tmux")) as server:
            times = list(measure(tasks, Path(name), server))
        print(
            f"{tasks} tasks: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms "
            f"of {CHANGES}; load {os.getloadavg()[0]:.1f}"
        )
