"""Every other feature, through the app and the command line, on a usual fleet and a large one."""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmark.live import LARGE
from tests.benchmark.stage import COCKPIT, sentence, stage, token_of
from tests.benchmark.table import Table
from tests.support import probe
from tests.support.captain import ESCAPE, pasted
from tests.support.composer_agent import start_task

TASK = "a-work"
SIZES = {"usual": ({}, 500), "large": (LARGE, 50_000)}
"""Each fleet, and the lines in its diff, its pane history and a tenth of that in its report."""
COMMANDS = (
    "--version",
    "status",
    "status --short",
    "doctor",
    f"peek {TASK}",
    f"log {TASK}",
    "calm",
    "inbox note hello",
    f"send {TASK} hello",
)
_LIGHT_BACKGROUND = "48;2;25"


def _steps(lines):
    """Each is a name, keys to get ready, the keys that are timed, what shows, and keys to leave."""
    paste = pasted("\n".join(sentence(random) for _ in range(lines // 4)) + " PASTEEND")
    return [
        ("open the composer", "", "m", "MARKED", ESCAPE),
        ("send, to its receipt", "mhello", "\r", "delivered", ""),
        ("paste into the composer", "m", paste, "PASTEEND", "\x1b[18~\x7f" + ESCAPE),
        ("note, to queued", "nhello", "\r", "queued", ""),
        ("calm toggle", "", "c", "operational", "c"),
        ("search, to a match in the last log", "/NEEDL", "E", "haystack", ESCAPE),
        ("diff", "", "d", "against", ESCAPE),
        ("report", "", "r", "REPORTSTART", ESCAPE),
        ("log", "", "l", "following", ESCAPE),
        ("backlog", "", "B", "Queued", ESCAPE),
        ("wall", "", "W", token_of(2), ESCAPE),
        ("help", "", "?", "shift+enter", ESCAPE),
        ("theme switch", "T", "l", _LIGHT_BACKGROUND, ESCAPE),
        ("start of the history", "", "g", "HISTORYSTART", "G"),
    ]


def features(samples):
    """Milliseconds: first use, median of later ones, and the event loop's longest turn in any."""
    table = Table(f"{size}: {what}" for size in SIZES for what in ("first", "later", "loop"))
    for size, (fleet, lines) in SIZES.items():
        with stage(stream=0, **fleet) as here:
            _give_work(here.fleet, lines)
            turns = here.fleet.scratch / "turns"
            timed = [sys.executable, "-P", Path(__file__).with_name("timed_app.py"), turns]
            with probe.Terminal([*timed, "--task", TASK]) as term:
                term.wait_for("stand-in", 30)
                term.pump(3)
                for name, *step in _steps(lines):
                    os.truncate(turns, 0)
                    # After the first receipt, its word is on screen already.
                    repeats = 1 if step[1] == "\r" else max(2, samples // 20)
                    times = [_time_step(term, *step) for _ in range(repeats)]
                    longest = max(map(float, turns.read_text().split()), default=1)
                    _add(table, name, size, times)
                    table.add(name, f"{size}: loop", longest)
            for command in COMMANDS:
                _add(table, f"`{command}`", size, [_time_command(command) for _ in range(6)])
    return table


def _add(table, name, size, times):
    table.add(name, f"{size}: first", times[0])
    table.add(name, f"{size}: later", statistics.median(times[1:]) if times[1:] else None)


def _time_step(term, before, keys, shown, after):
    term.send(before)
    term.pump(0.6)
    start = time.perf_counter()
    term.output.clear()
    term.send(keys, 60)
    end = time.perf_counter() if shown.encode() in term.output else term.wait_for(shown, 60)
    term.pump(0.3)
    term.send(after)
    term.pump(0.4)
    return (end - start) * 1000


def _time_command(command):
    start = time.perf_counter()
    subprocess.run([COCKPIT, *command.split()], capture_output=True)
    return (time.perf_counter() - start) * 1000


def _give_work(fleet, lines):
    """Add a worker whose diff is real code: files of Python's own library, picked at random."""
    repository = fleet.scratch / "repository"
    git = ["git", "-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    repository.mkdir()
    subprocess.run([*git, "init", "-q", "--initial-branch=main"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "switch", "-qc", "work"], check=True)
    sources, left = list(Path(os.__file__).parent.glob("*.py")), lines
    for source in random.sample(sources, len(sources)):
        if kept := source.read_text().splitlines(keepends=True)[: max(0, left)]:
            (repository / source.name).write_text("".join(kept))
            left -= len(kept)
    subprocess.run([*git, "add", "."], check=True)
    fleet.server.run("set-option", "-g", "history-limit", str(lines + 100))
    agent = start_task(fleet, TASK, lines=["working: one", "working: two"], worktree=repository)
    history = "\r\n".join(sentence(random) for _ in range(lines))
    with fleet.server.pane_tty(agent.pane).open("w") as tty:
        tty.write(f"\x1b[H\x1b[JHISTORYSTART\r\n{history}\r\n")
    agent.type("\x15")
    fleet.log(max(path.stem for path in fleet.home.state.glob("*.status")), "note: NEEDLE haystack")
    fleet.home.report(TASK).parent.mkdir()
    points = (f"- **{sentence(random, 3)}** {sentence(random)}" for _ in range(lines // 10))
    fleet.home.report(TASK).write_text("# REPORTSTART\n\n" + "\n".join(points))
