"""The far end of ``pipe-pane``: tells the app that a pane has printed, and discards the output.

It never waits for the app, because tmux would then buffer without limit. When the app lets go,
or dies, it runs the rest of its arguments, which close the pipe. If tmux closes the pipe first,
the pane's pipe may be somebody else's by now, and is left alone.

Usage: python -I -S relay.py SOCKET COMMAND...
"""

import _socket  # The socket module would triple the start-up time.
import os
import select
import sys
import time

_FLOOD_BYTES = 2048


def relay(address: str) -> bool:
    """Return whether the pipe is still open."""
    app = _socket.socket(_socket.AF_UNIX)
    try:
        app.connect(address)
        app.setblocking(False)
        while app.fileno() not in select.select([0, app.fileno()], [], [])[0]:
            size = len(os.read(0, 1 << 20))
            if not size:
                return False
            try:
                app.send(b".")
            except BlockingIOError:
                continue
            if size > _FLOOD_BYTES:
                time.sleep(0.002)
    except OSError:
        pass
    return True


if __name__ == "__main__" and relay(sys.argv[1]):
    os.execv(sys.argv[2], sys.argv[2:])
