"""Times a status line, from its append to its row in the wake queue, under a real watcher.

Usage: python -m tests.benchmark.waking
"""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from backend.core.files import read_text
from backend.crew.founding import init_home
from backend.home.meta import write_meta
from backend.home.status import append_status
from backend.home.wakes import queue_path
from backend.send.scripts import OWN_COMMAND
from tests.support.probe import TYPING, Latency
from tests.support.waiting import until

FLEETS = ((1, 1), (200, 5000))
"""Tasks, and the lines that are already in each one's log."""


def measure(tasks=1, lines=1, count=100):
    with tempfile.TemporaryDirectory() as scratch:
        home = init_home(Path(scratch, "home"))
        for number in range(tasks):
            write_meta(home, f"t{number}", {"kind": "ship"})
            home.task_file(f"t{number}", "status").write_text("working: busy\n" * lines)
        private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), scratch)
        private |= {"FM_HOME": str(home.root), "COCKPIT_TMUX_SOCKET": f"{scratch}/tmux"}
        with subprocess.Popen([*OWN_COMMAND, "watch"], env={**os.environ, **private}) as watcher:
            try:
                until(lambda: len(list(home.state.glob(".seen-*_status"))) == tasks, limit=120)
                return Latency.of([_sample(home, f"t{n % tasks}", n) for n in range(count)])
            finally:
                watcher.terminate()


def _sample(home, task_id, number):
    time.sleep(random.uniform(*TYPING))
    started = time.perf_counter()
    append_status(home, task_id, "done", note := f"sample {number}.")
    while note not in (read_text(queue_path(home)) or ""):
        assert time.perf_counter() - started < 30, "the wake never came"
        time.sleep(0.001)
    return (time.perf_counter() - started) * 1000


def main():
    for tasks, lines in FLEETS:
        print(f"{tasks:4} tasks of {lines:5} lines: p50/p95 {measure(tasks, lines)}")


if __name__ == "__main__":
    main()
