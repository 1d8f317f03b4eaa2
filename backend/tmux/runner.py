"""The one way to tmux: a script, run by a short-lived client, with a timeout.

Control mode would be quicker, but it can crash the server and every agent with it. A client
that is started ahead of time and waits in ``source-file -`` is nearly as quick.
"""

import os
import shutil
import subprocess
import threading
from contextlib import suppress
from typing import NamedTuple

from backend.core.errors import NoTmuxServer, TmuxError, TmuxTimeout

TIMEOUT_SECONDS = 5.0

# A client whose server has gone exits 0 in silence, so every script ends by printing this.
_FINISHED = "script-finished"
_NO_SERVER = ("no server running", "No such file or directory", "Connection refused", "exited")


def quote(word: str) -> str:
    """Return ``word`` as one argument in a tmux script, whatever it holds."""
    special = '"\\$~'
    escaped = (f"\\{ord(c):03o}" if c in special or c < " " else c for c in word)
    return f'"{"".join(escaped)}"'


def literal(text: str) -> str:
    """Return ``text`` safe for an argument that tmux expands as a format."""
    return text.replace("#", "##")


class Tmux(NamedTuple):
    """A tmux server, running or not."""

    socket: str
    binary: str = "tmux"

    def argv(self, *arguments: str) -> list[str]:
        # Without -u, a client in the C locale gets "_" for every non-ASCII character.
        return [self.binary, "-u", "-S", self.socket, *arguments]

    def run(self, script: str, timeout: float = TIMEOUT_SECONDS) -> str:
        """Run tmux commands, one a line, and return what they print. Use ``quote`` for text."""
        return Client(self, timeout).run(script)

    def load_buffer(self, name: str, data: bytes) -> None:
        _finish(self.start("load-buffer", "-b", name, "-"), data, TIMEOUT_SECONDS, self.socket)

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        try:
            return _Process(
                self.argv(*arguments),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={},  # The client sends its environment to the server, a message a variable.
                start_new_session=True,  # The terminal's signals are for the app alone.
            )
        except OSError as error:
            raise TmuxError("tmux is not installed, or not on PATH; install tmux 3.2+") from error


class Client:
    """A client that is connected and waits for its one script."""

    def __init__(self, tmux: Tmux, timeout: float | None = TIMEOUT_SECONDS) -> None:
        self._socket = tmux.socket
        self._timeout = timeout
        self._process = tmux.start("source-file", "-")

    @property
    def waiting(self) -> bool:
        return self._process.poll() is None

    def run(self, script: str, *, despite_errors: bool = False) -> str:
        """An error ends only its own line, so with ``despite_errors`` the rest is returned."""
        data = f"{script}\ndisplay-message -p {_FINISHED}\n".encode(errors="surrogateescape")
        output = _finish(self._process, data, self._timeout, self._socket, despite_errors)
        if not output.endswith(f"{_FINISHED}\n"):
            raise NoTmuxServer(f"the tmux server on {self._socket} has stopped")
        return output[: -len(_FINISHED) - 1]

    def leave(self, script: str) -> None:
        """Hand over commands that run at ``run``, or when this process ends, however it does."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), f"{script}\n".encode())

    def begin(self, script: str) -> int:
        """Start a short script, and return the descriptor that its output comes on."""
        assert self._process.stdin and self._process.stdout
        self.leave(script)
        self._process.stdin.close()
        self._process.stdin = None
        return self._process.stdout.fileno()

    def let_finish(self) -> None:
        """Let it end by itself: the server never frees a client that is killed mid-script."""
        threading.Thread(target=self._process.communicate, name="client", daemon=True).start()


class Standby:
    """Keeps a client ready, so that the next script does not wait for a process to start."""

    def __init__(self, tmux: Tmux, timeout: float | None = TIMEOUT_SECONDS) -> None:
        self._tmux = tmux
        self._timeout = timeout
        self._client: Client | None = None

    def prepare(self) -> None:
        with suppress(TmuxError):  # It is raised again by ``take``.
            self._client = self._client or Client(self._tmux, self._timeout)

    def take(self) -> Client:
        if self._client and not self._client.waiting:
            self.dismiss()
        client, self._client = self._client, None
        return client or Client(self._tmux, self._timeout)

    def dismiss(self) -> None:
        """End the waiting client, which would keep a server with no sessions from exiting."""
        if self._client:
            self._client.let_finish()
            self._client = None


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        # Only a client that has closed its output, or was killed, is waited for. With a timeout
        # Popen would poll, and add a millisecond to every key.
        return super().wait()


def default_tmux() -> Tmux:
    """Return the server in ``COCKPIT_TMUX_SOCKET``, else the one that plain ``tmux`` reaches."""
    socket = os.environ.get("COCKPIT_TMUX_SOCKET") or enclosing_socket()
    if not socket:
        socket = os.path.join(
            os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}/default"
        )
    return tmux_at(socket)


def tmux_at(socket: str) -> Tmux:
    return Tmux(os.path.abspath(socket), shutil.which("tmux") or "tmux")


def enclosing_socket() -> str:
    """Return the socket of the server whose pane this process runs in, or empty."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def _finish(
    process: subprocess.Popen[bytes],
    data: bytes,
    timeout: float | None,
    socket: str,
    despite_errors: bool = False,
) -> str:
    try:
        output, errors = process.communicate(data, timeout)
    except subprocess.TimeoutExpired:
        _end(process)
        raise TmuxTimeout(f"tmux did not answer within {timeout:g} s") from None
    if process.returncode and not (despite_errors and output):
        message = (errors or output).decode(errors="replace").strip()
        if any(sign in message for sign in _NO_SERVER):
            raise NoTmuxServer(f"no tmux server is running on {socket}")
        raise TmuxError(f"tmux: {message or 'failed'}")
    return output.decode(errors="replace")


def _end(process: subprocess.Popen[bytes]) -> None:
    # Killed before its input closes, or the server would run the script. The server holds
    # copies of the pipes, so they are closed unread.
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout, process.stderr):
        if pipe:
            with suppress(OSError):
                pipe.close()
