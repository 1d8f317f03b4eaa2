"""Terminals at the far end of a 1 Mbit/s link."""

import os
import select
import time

from tests.support.probe import Terminal

BYTES_A_SECOND = 125_000
_PACKET = 1250


class SlowLine(Terminal):
    """Reads no faster than the link, so the program's writes block. It answers no query."""

    buffers = False

    def __init__(self, argv):
        super().__init__(argv)
        self._queue, self._tail, self._free_at = bytearray(), b"", 0.0

    def _chunks(self, seconds):
        deadline = time.perf_counter() + seconds
        while (now := time.perf_counter()) < deadline:
            if self._queue and now >= self._free_at:
                chunk = bytes(self._queue[: self._sent])
                del self._queue[: self._sent]
                self._arrive(chunk)
                self._start_packet(self._free_at)
                yield chunk
                continue
            wait = min(deadline, self._free_at if self._queue else deadline) - now
            readers = [self._fd] if self.buffers or not self._queue else []
            if select.select(readers, [], [], max(0, wait))[0]:
                idle = not self._queue
                self._queue += os.read(self._fd, 1 << 16 if self.buffers else _PACKET)
                if idle:
                    self._start_packet(time.perf_counter())

    def _start_packet(self, at):
        self._sent = min(len(self._queue), _PACKET)
        self._free_at = at + self._sent / BYTES_A_SECOND

    def _arrive(self, chunk):
        self.bytes_read += len(chunk)
        if self.buffers and b"\x1b[5n" in self._tail + chunk:
            self.send("\x1b[0n")
        self._tail = chunk[-3:]


class SlowSsh(SlowLine):
    """Buffers without limit, as ssh does, and answers status queries, as real terminals do."""

    buffers = True
