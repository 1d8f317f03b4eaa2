"""The live pane, beside `tmux attach` and the polling baseline."""

import statistics
import time

from tests.benchmark.slow_link import SlowLine, SlowSsh
from tests.benchmark.stage import stage, token_of
from tests.benchmark.table import Table
from tests.support import probe

PROGRAMS = ("cockpit", "polling", "tmux attach")
LARGE = {"tasks": 300, "panes": 100, "backlog": 3000, "log_bytes": 100 << 20}
_DOWN = "\x1b[B"
_LAUNCHES = 7


def streaming(samples, programs=PROGRAMS, **size):
    """30 tasks; typing into a pane that prints 50 lines a second."""
    table = Table(programs)
    with stage(**size) as here:
        server = here.fleet.server
        for program in programs:
            with here.running(program) as (term, _):
                term.pump(3)
                table.add("key to echo", program, probe.key_echo(term, count=samples))
                output = probe.pane_output(term, server.pane_tty(here.pane), count=samples)
                table.add("pane output to screen", program, output)
                if program != "tmux attach":
                    line = probe.file_append(
                        term, here.status_file, "working: {token}", count=samples
                    )
                    table.add("status line to screen", program, line)
                usage = probe.usage(term, samples / 10, server_pid=server.pid)
                table.add("CPU with the server's, %", program, usage.tui_cpu + usage.server_cpu)
                table.add("memory with children, MB", program, usage.tui_rss_mb)
                table.add("output, kB/s", program, usage.output_kb_per_s)
        launches = {program: [] for program in programs}
        for program in programs * _LAUNCHES:
            with here.running(program, typing=False) as (_, milliseconds):
                launches[program].append(milliseconds)
        for program, times in launches.items():
            table.add("launch to a live pane, ms", program, statistics.median(times))
    return table


def large(samples):
    """The same with 300 tasks, 100 live panes, 3,000 backlog rows and 100 MB of logs."""
    return streaming(samples, ("cockpit",), **LARGE)


def idle(samples):
    """30 idle agents."""
    table = Table(PROGRAMS)
    with stage(stream=0) as here:
        for program in PROGRAMS:
            with here.running(program, typing=False) as (term, _):
                term.pump(3)
                usage = probe.usage(term, samples / 4, server_pid=here.fleet.server.pid)
                table.add("CPU with the server's, %", program, usage.tui_cpu + usage.server_cpu)
                if program == "cockpit":
                    _time_selection(table, term)
                    term.send("\r")
                    term.pump(0.5)
                table.add("key to echo", program, probe.key_echo(term, count=samples))
    return table


def _time_selection(table, term):
    times = []
    for number in range(1, 30):
        start = time.perf_counter()
        term.send(_DOWN)
        times.append((term.wait_for(token_of(number)) - start) * 1000)
        term.pump(0.1)
    table.add("arrow key to a pane not seen before", "cockpit", probe.Latency.of(times))
    for _ in range(27):  # A held key, at the quickest repeat rate that systems offer.
        term.send("k")
        term.pump(0.015)
    start = time.perf_counter()
    term.send("k")
    held = (term.wait_for(token_of(1)) - start) * 1000
    table.add("last repeat of a held key to its pane, ms", "cockpit", held)
    term.send("k")


def flood(samples):
    """A pane that prints as fast as it can."""
    table = Table(PROGRAMS)
    with stage(stream=float("inf")) as here:
        for program in PROGRAMS:
            with here.running(program) as (term, _):
                term.pump(2)
                table.add("key to echo", program, probe.key_echo(term, count=samples))
                if program != "tmux attach":
                    line = probe.file_append(
                        term, here.status_file, "working: {token}", count=samples
                    )
                    table.add("status line to screen", program, line)
    return table


def link(samples):
    """50 lines a second over 1 Mbit/s."""
    table = Table(PROGRAMS)
    with stage() as here:
        for name, terminal in (("buffering like ssh", SlowSsh), ("blocking", SlowLine)):
            for program in PROGRAMS:
                with here.running(program, terminal) as (term, _):
                    term.pump(3)
                    table.add(f"key to echo, {name}", program, probe.key_echo(term, count=samples))
                    table.add(
                        f"output, {name}, kB/s", program, probe.usage(term, 3).output_kb_per_s
                    )
    return table
