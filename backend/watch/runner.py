"""The process that runs one event source, and stores what it yields."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from backend.home.events import unhandled_results
from backend.home.locks import release, try_lock
from backend.home.paths import Home, home_at
from backend.watch.children import MAX_OUTPUT_BYTES, exit_on_signals, run_limited, started
from backend.watch.events import Source, read_source, result_of, runner_lock, store_result
from backend.watch.when import watch_condition

MAX_UNHANDLED_LINES = 50

_REST_SECONDS = 1.0
_LOOK_SECONDS = 0.2


def run_source(home: Home, name: str, source: Source) -> None:
    if source.adapter == "when":
        watch_condition(home, name, source)
        return
    while True:
        _wait_for_room(home, name, 1)  # A source that fails at once must not flood the queue.
        if source.adapter == "lines":
            code, output = _stream(home, name, source)
        else:
            code, output = run_limited(source.argv, home.root, None)
        if output or code:
            status = f"\nexit status {code}" if code else ""
            store_result(home, name, source.adapter, (output + status).strip())
        time.sleep(_REST_SECONDS)


def _stream(home: Home, name: str, source: Source) -> tuple[int | None, str]:
    try:
        with started(source.argv, home.root, subprocess.PIPE) as child:
            assert child.stdout
            while line := child.stdout.readline(MAX_OUTPUT_BYTES):
                if text := line.decode(errors="replace").strip():
                    store_result(home, name, source.adapter, text)
                    _wait_for_room(home, name, MAX_UNHANDLED_LINES)
            return child.wait(), ""
    except OSError as error:
        return None, f"cannot run {source.argv[0]}: {error}"


def _wait_for_room(home: Home, name: str, limit: int) -> None:
    while sum(result_of(file)[0] == name for file in unhandled_results(home)) >= limit:
        time.sleep(_LOOK_SECONDS)


def _stop_when_retired(home: Home, name: str, source: Source) -> None:
    """The watcher that would stop us may itself have been killed."""
    while read_source(home, name) == source:
        time.sleep(_REST_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def main(root: str, name: str) -> None:
    exit_on_signals()
    home = home_at(Path(root))
    if owner := try_lock(runner_lock(home, name)):
        try:
            if source := read_source(home, name):
                arguments = (home, name, source)
                threading.Thread(target=_stop_when_retired, args=arguments, daemon=True).start()
                run_source(*arguments)
        finally:
            release(runner_lock(home, name), owner)


if __name__ == "__main__":
    main(*sys.argv[1:])
