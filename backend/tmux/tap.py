"""A socket that becomes readable whenever one pane prints."""

import os
import shlex
import shutil
import socket
import sys
import tempfile

from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux, literal, quote

_RELAY = os.path.join(os.path.dirname(__file__), "relay.py")


class Tap:
    """Uses the pane's one pipe. If that is taken, it raises ``TmuxError``."""

    def __init__(self, tmux: Tmux, pane: PaneRef) -> None:
        self.connected = False
        # Not under TMPDIR, which can be too long for a socket's address.
        self._folder = tempfile.mkdtemp(prefix="cockpit-", dir="/tmp")
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            address = os.path.join(self._folder, "tap")
            self._socket.bind(address)
            self._socket.listen(1)
            close_pipe = tmux.argv("pipe-pane", "-t", pane.id)
            relay = shlex.join([sys.executable, "-I", "-S", _RELAY, address, *close_pipe])
            command = quote(literal(f"exec {relay}").replace("%", "%%"))  # tmux applies strftime.
            free = ("#{!=:#{pane_pipe},1}", "its-pipe-is-taken")
            pane.run(tmux, f"pipe-pane -O -t {pane.id} {command}", free)
        except BaseException:
            self.close()
            raise

    def fileno(self) -> int:
        return self._socket.fileno()

    def drain(self) -> bool:
        """Take what made the tap readable. Return False once the pipe has closed."""
        if self.connected:
            try:
                return bool(self._socket.recv(4096))
            except OSError:
                return False
        with self._socket as listener:
            self._socket = listener.accept()[0]
        shutil.rmtree(self._folder, ignore_errors=True)
        self.connected = True
        return True

    def close(self) -> None:
        self._socket.close()
        shutil.rmtree(self._folder, ignore_errors=True)
