"""The line to the models' process."""

import queue
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from backend.core.errors import CockpitError
from backend.core.files import why
from backend.core.text import one_line
from backend.extras.voice.wire import receive, send


class Link:
    def __init__(self, argv: Sequence[str]) -> None:
        self._news: queue.SimpleQueue[tuple[str, dict[str, Any]]] = queue.SimpleQueue()
        self._closed = False
        complaints = tempfile.TemporaryFile()  # noqa: SIM115 (the listener closes it)
        try:
            self._child = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints
            )
        except OSError as error:
            complaints.close()
            raise CockpitError(f"cannot run {argv[0]}: {why(error)}") from None
        threading.Thread(target=self._listen, args=(complaints,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._closed and self._child.poll() is None

    def send(self, kind: str, pcm: bytes = b"", **members: object) -> None:
        assert self._child.stdin
        with suppress(OSError, ValueError):  # If it has died, ``next`` says why.
            send(self._child.stdin, kind, pcm, **members)

    def send_sound(self, pcm: bytes) -> None:
        self.send("sound", pcm)

    def next(self, seconds: float | None) -> tuple[str, dict[str, Any]]:
        try:
            kind, message = self._news.get(timeout=seconds)
        except queue.Empty:
            raise CockpitError(f"voice gave no answer in {seconds} s") from None
        if kind == "error":
            raise CockpitError(one_line(message["text"]))
        return kind, message

    def close(self) -> None:
        """Hang up, and do not wait: it finishes a turn that is under way, so no note is lost."""
        assert self._child.stdin
        self._closed = True
        self._news.put(("error", {"text": "voice was closed"}))
        with suppress(OSError):
            self._child.stdin.close()

    def _listen(self, complaints: IO[bytes]) -> None:
        assert self._child.stdout
        with complaints, self._child.stdout:
            for news in receive(self._child.stdout):
                self._news.put(news)
            code = self._child.wait()
            complaints.seek(0)
            last = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        self._news.put(("error", {"text": f"voice stopped: {last or f'exit status {code}'}"}))
