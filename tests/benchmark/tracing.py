"""Times the trace driver: how soon it sees a claim on files, and what a run costs it.

Usage: python -m tests.benchmark.tracing
"""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from backend.trace.run import run_trace
from backend.trace.schema import load_trace, parse_trace, shipped_names
from backend.trace.stage import Plan
from tests.support.probe import TYPING, Latency
from tests.support.waiting import until

SLOW = ("watcher-wake",)
"""It has to watch the first mate rest for 15 s, so it runs once."""


def sighting(evidence, tasks=0, count=100):
    """Time each of ``count`` writes until its step shows as held, beside ``tasks`` long logs."""
    claims = [f"file.contains:data/flag:<{number}>" for number in range(count + 1)]
    steps = [{"say": "", "until": claim, "budgetSec": 60} for claim in claims]
    samples = []

    def write_and_time(home, progress):
        for number in range(tasks):
            home.task_file(f"t{number}", "status").write_text("working: busy\n" * 1000)
        for number in range(count):
            until(lambda n=number: progress()[n].state == "running")
            time.sleep(random.uniform(*TYPING))
            started = time.perf_counter()
            (home.data / "flag").write_text(f"<{number}>")
            while progress()[number].state == "running":
                time.sleep(0.0005)
            samples.append((time.perf_counter() - started) * 1000)

    trace = parse_trace({"feature": "sighting", "steps": steps}, "sighting")
    run_trace(trace, Plan(evidence=evidence), lambda _: None, write_and_time)
    return Latency.of(samples)


def overhead(evidence, name, count=5):
    """Return the median overhead and wall time of a shipped trace, in milliseconds."""
    trace, plan = load_trace(name), Plan(evidence=evidence)
    runs = [run_trace(trace, plan, lambda _: None) for _ in range(1 if name in SLOW else count)]
    assert all(run.code == 0 for run in runs)
    times = [(run.result["overhead"]["totalMs"], run.result["wallMs"]) for run in runs]
    return tuple(map(statistics.median, zip(*times, strict=True)))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        for tasks in (0, 100):
            print(f"claim seen, beside {tasks:3} logs: p50/p95 {sighting(Path(scratch), tasks)}")
        for name in shipped_names():
            print(
                "{:16} overhead {:4.0f} ms of {:6.0f}".format(name, *overhead(Path(scratch), name))
            )


if __name__ == "__main__":
    main()
