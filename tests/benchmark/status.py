"""Times the readers: ``status --json``, the follower, search, the diff and calm in a pane.

python -m tests.benchmark.status [--firstmate CHECKOUT] [status follow idle search diff calm]
"""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from backend.core.git import run_git
from backend.core.screen.operational import operational_runs
from backend.fleet.diff import task_diff
from backend.fleet.follow import Follower
from backend.fleet.search import search_fleet
from backend.home.meta import Meta
from backend.home.paths import home_at
from tests.fleet.screens import screen
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer

COCKPIT = Path(sys.executable).with_name("cockpit")
LINE = "working: moved the retry loop behind the queue, and reran the integration suite\n"


def median_ms(work, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


@contextmanager
def fleet_of(tasks, log_bytes=0):
    """Each task has a live pane with a full screen, a busy record, a log and a backlog row."""
    with tempfile.TemporaryDirectory() as folder, TmuxServer(shutil.which("tmux")) as server:
        home = home_at(Path(folder, "home"))
        for made in (home.state, home.data, home.config):
            made.mkdir(parents=True)
        fleet = Fleet(home, server, Path(folder, "fleet"))
        agent, shown = fleet.scratch / "claude", fleet.scratch / "screen"
        agent.symlink_to(shutil.which("sleep"))
        reply = "\n\n".join([LINE * 3] * 6)
        shown.write_text("\n".join(screen("claude", reply, 100).rows) + "\x1b[2A\x1b[3G")
        names = [f"task-{n}" for n in range(tasks)]
        for name in names:
            fleet.window(f"fm-{name}", f"cat {shown}; exec {agent} 3600")
            fleet.record(name, (LINE * max(5, log_bytes // tasks // len(LINE))).rstrip())
            fleet.busy(name, "idle")
        rows = "".join(f"- [ ] {name} - do it (repo: shop) (kind: ship)\n" for name in names)
        (home.data / "backlog.md").write_text(f"## In flight\n{rows}")
        fleet.beat()
        fleet.environment = {
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "",  # An installed package is compiled.
            "PYTHONPYCACHEPREFIX": f"{folder}/compiled",
            "FM_HOME": str(home.root),
            "COCKPIT_TMUX_SOCKET": server.socket,
            "TMUX": f"{server.socket},0,0",
            "XDG_STATE_HOME": f"{folder}/state",
            "XDG_CONFIG_HOME": f"{folder}/config",
        }
        yield fleet


def command_ms(fleet, runs, *argv):
    options = {"env": fleet.environment, "stdout": subprocess.DEVNULL, "check": True}
    return median_ms(lambda: subprocess.run(argv, **options), runs)


def status(options):
    """The sizes take turns, so that other load on the machine falls on all alike."""
    with ExitStack() as stack:
        fleets = {tasks: stack.enter_context(fleet_of(tasks)) for tasks in (5, 20, 50, 200)}
        ours, theirs = defaultdict(list), defaultdict(list)
        for turn, (tasks, fleet) in itertools.product(range(30), fleets.items()):
            ours[tasks].append(command_ms(fleet, 1, COCKPIT, "status", "--json"))
            if options.firstmate and tasks <= 20 and turn % 10 == 5:
                script = options.firstmate / "bin/fm-fleet-snapshot.sh"
                theirs[tasks].append(command_ms(fleet, 1, script, "--json"))
    for tasks, times in ours.items():
        line = f"status --json, {tasks} tasks: {(spent := statistics.median(times)):.0f} ms"
        if tasks in theirs:
            other = statistics.median(theirs[tasks])
            line += f"; firstmate {other:.0f} ms, {other / spent:.0f} times as long"
        print(line)


def follow(_):
    for log_bytes in (0, 100 << 20):
        with fleet_of(30, log_bytes) as fleet, Follower(fleet.home, fleet.tmux) as follower:
            snapshots, numbers = iter(follower), itertools.count()
            first = median_ms(lambda s=snapshots: next(s), 1)
            filled = median_ms(lambda s=snapshots: next(s), 1)

            def append(fleet=fleet, snapshots=snapshots, numbers=numbers):
                fleet.log("task-7", f"working: {(text := str(next(numbers)))}")
                next(s for s in snapshots if s.timeline[-1].text == text)

            append()
            spent = time.process_time()
            delay = median_ms(append, 100)
            cpu = (time.process_time() - spent) * 10
            print(
                f"follower, {log_bytes >> 20} MB of logs: first snapshot {first:.0f} ms, timeline "
                f"{filled:.0f} ms later; an appended line {delay:.1f} ms, {cpu:.1f} ms of CPU"
            )
            print(f"  cockpit log: {command_ms(fleet, 3, COCKPIT, 'log'):.0f} ms")


def idle(_, seconds=20):
    for tasks in (30, 100):
        with fleet_of(tasks) as fleet:
            argv = [COCKPIT, "status", "--follow"]
            with subprocess.Popen(argv, env=fleet.environment, stdout=subprocess.DEVNULL) as child:
                server = int(fleet.server.run("display-message", "-p", "#{pid}"))
                both = [psutil.Process(child.pid), psutil.Process(server)]
                time.sleep(5)
                before = sum(sum(each.cpu_times()[:4]) for each in both)
                time.sleep(seconds)
                spent = sum(sum(each.cpu_times()[:4]) for each in both) - before
                child.terminate()
            print(f"idle, {tasks} panes: {spent / seconds:.2%} of a core, with children and tmux")


def search(_):
    with fleet_of(30, 100 << 20) as fleet:
        snapshot = fleet.snapshot()
        for query in ("no such words", "Queue"):
            spent = median_ms(lambda q=query: list(search_fleet(snapshot, fleet.tmux, q)), 3)
            print(f"search of 100 MB and 30 panes for {query!r}: {spent:.0f} ms")


def diff(_):
    with tempfile.TemporaryDirectory() as folder:

        def write(version):
            for file in range(250):
                lines = (f"value_{n} = {file * n} + {version * (n % 2)}\n" for n in range(200))
                Path(folder, f"module_{file}.py").write_text("".join(lines))

        write(1)
        run_git(folder, "init", "-q", "-b", "main")
        run_git(folder, "add", "--all")
        run_git(folder, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x")
        write(2)
        meta = Meta({"worktree": folder})
        found, spent = task_diff(meta), median_ms(lambda: task_diff(meta), 5)
        print(f"diff of {found.added + found.removed:,} changed lines in 250 files: {spent:.0f} ms")


def calm(_):
    frame = screen("claude", LINE * 2, 160, f"FIRSTMATE_OP: v1 watcher: {LINE * 3}")
    rows = [*frame.rows[:-4] * 6, *frame.rows[-4:]][-50:]
    assert operational_runs(rows, 47, "claude", 160)
    spent = median_ms(lambda: operational_runs(rows, 47, "claude", 160), 500)
    print(f"operational rows among {len(rows)}: {spent:.2f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (status, follow, idle, search, diff, calm)}
    parser = argparse.ArgumentParser(description=__doc__)
    checkout = os.environ.get("FIRSTMATE_DIR")
    parser.add_argument("--firstmate", type=Path, default=checkout, help="to compare with")
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    for name in given.parts or parts:
        parts[name](given)
