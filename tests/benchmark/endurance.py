"""A long, busy day; a server that stops answering; an app that stops."""

import itertools
import os
import random
import signal
import time

import psutil

from tests.benchmark.stage import sentence, stage
from tests.benchmark.table import Table
from tests.support import probe
from tests.support.captain import ESCAPE, LEAVE

_ROUND = ["\r", *"typing", LEAVE, "j", "j", "f", "j", "mdraft", "\x15" + ESCAPE]
_ROUND += ["c", "l", ESCAPE, "W", ESCAPE, "g", "G", "/wait", ESCAPE, "c"]


def soak(samples):
    """A streaming pane, 20 status lines and 4 keys a second, for 18 s a sample: 30 minutes."""
    minutes = samples * 0.3
    marks = [minutes * sixths / 6 for sixths in (1, 2, 4, 6)]
    table = Table(f"{mark:g} min" for mark in marks)
    with stage() as here, here.running("cockpit", typing=False) as (term, _):
        start = time.monotonic()
        processes = {"app": term.process.pid, "server": here.fleet.server.pid}
        for mark in marks:
            while time.monotonic() - start < mark * 60:
                for keys in _ROUND:
                    for _ in range(5):
                        here.fleet.log(
                            f"task-{random.randrange(1, 30):03}", f"working: {sentence(random)}"
                        )
                    here.fleet.beat()
                    term.send(keys)
                    term.pump(0.25)
            term.pump(2)
            for name, process in zip(
                processes, map(psutil.Process, processes.values()), strict=True
            ):
                table.add(f"{name}: memory, MB", f"{mark:g} min", process.memory_info().rss / 1e6)
                table.add(f"{name}: threads", f"{mark:g} min", process.num_threads())
                table.add(f"{name}: open files", f"{mark:g} min", process.num_fds())
    return table


def stalls(_):
    """50 agents, ten printing 50 lines a second. The server, then the app, stops for 20 s."""
    table = Table(["cockpit"])
    with stage(tasks=41, panes=41) as here:
        fleet, server = here.fleet, here.fleet.server.pid
        for number in range(9):
            fleet.window(f"fm-loud-{number}", probe.echo_command(50))
            fleet.record(f"loud-{number}", "working: streaming")
        with here.running("cockpit", typing=False) as (term, _):
            term.pump(2)
            times, keys = [], itertools.cycle([("j", "loud-0"), ("k", "a-live")])
            with _Stopped(server) as until:
                while time.monotonic() < until:
                    key, shown = next(keys)
                    start = time.perf_counter()
                    term.send(key)
                    times.append((term.wait_for(shown) - start) * 1000)
                    term.pump(0.2)
            table.add("server stopped: key to screen", "cockpit", probe.Latency.of(times))
            table.add("server stopped: slowest key, ms", "cockpit", max(times))
            term.send("fj")
            term.pump(30)  # Until the loud panes have filled their histories.
            before = psutil.Process(server).memory_info().rss
            with _Stopped(term.process.pid) as until:
                time.sleep(until - time.monotonic())
                grown = psutil.Process(server).memory_info().rss - before
            table.add("app stopped: the server grows by, MB", "cockpit", grown / 1e6)
    return table


class _Stopped:
    def __init__(self, pid):
        self._pid = pid

    def __enter__(self):
        os.kill(self._pid, signal.SIGSTOP)
        return time.monotonic() + 20

    def __exit__(self, *_):
        os.kill(self._pid, signal.SIGCONT)
