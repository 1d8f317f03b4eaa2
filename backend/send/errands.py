"""Short-lived, detached processes that do what the app must not: hold firstmate's locks."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from backend.home.paths import Home
from backend.tmux.runner import Tmux

CARRY, CLERK, ESCAPE = "carry", "clerk", "escape"


def start_errand(
    home: Home, tmux: Tmux, errand: str, *arguments: str, fds: Sequence[int] = ()
) -> None:
    """Start a process that outlives this one, and hand it the locks in ``fds``."""
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, errand, *home, *tmux, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=fds,
            start_new_session=True,
        )
    finally:
        for fd in fds:
            os.close(fd)
    threading.Thread(target=process.wait, daemon=True).start()


def _main(errand: str, *words: str) -> None:
    home, tmux, arguments = Home(*map(Path, words[:5])), Tmux(*words[5:7]), words[7:]
    if errand == CLERK:
        from backend.send.clerk import serve

        serve(home, tmux, int(arguments[0]))
    elif errand == ESCAPE:
        from backend.home.meta import read_meta
        from backend.send.controls import record_interrupt

        if meta := read_meta(home, arguments[0]):
            record_interrupt(home, arguments[0], meta, only_after=arguments[1])
    else:
        from backend.send.courier import carry
        from backend.send.journal import load_order

        for order_id, _, fd in (argument.partition(":") for argument in arguments):
            if order := load_order(home, order_id):
                threading.Thread(target=carry, args=(home, tmux, order, int(fd))).start()


if __name__ == "__main__":
    _main(*sys.argv[1:])
