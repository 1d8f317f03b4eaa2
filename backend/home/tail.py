"""Following an append-only file by byte offset, and noticing when it was rewritten."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import open_regular, why

MAX_LINE_BYTES = 64 << 10
"""The rest of a longer line is passed over."""
# Small enough that scanning one block never keeps the app's thread waiting.
_BLOCK_BYTES = 128 << 10
_PROOF_BYTES = 64


class Position(NamedTuple):
    """The end of the last finished line that was read."""

    offset: int = 0
    inode: int = 0
    proof: bytes = b""
    """The bytes before ``offset``: if they differ, the file is not the one that we read."""

    def holds_in(self, file: BinaryIO) -> bool:
        return self.offset == 0 or self == position_at(file, self.offset)


class Block(NamedTuple):
    """Whole lines, each ending in a newline, or else the file's unfinished last line."""

    data: bytes
    start: int
    end: int

    @property
    def finished(self) -> bool:
        return self.data.endswith(b"\n")


def position_at(file: BinaryIO, offset: int) -> Position:
    start = max(0, offset - _PROOF_BYTES)
    proof = os.pread(file.fileno(), offset - start, start)
    return Position(offset, os.fstat(file.fileno()).st_ino, proof)


def blocks(file: BinaryIO, offset: int) -> Iterator[Block]:
    """Yield what follows ``offset``, in bounded memory however long a line is."""
    file.seek(offset)
    while data := file.read(_BLOCK_BYTES):
        whole = data.rfind(b"\n") + 1
        if whole:
            yield Block(data[:whole], offset, offset + whole)
            offset = file.seek(offset + whole)
            continue
        rest = data
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(_BLOCK_BYTES)
        yield Block(data[:MAX_LINE_BYTES] + rest[-1:], offset, file.tell())
        if not rest:
            return
        offset = file.tell()


def line_at(data: bytes, index: int) -> tuple[int, str]:
    """Return the start and the text of the line that holds byte ``index``."""
    start = data.rfind(b"\n", 0, index) + 1
    end = data.find(b"\n", index)
    line = data[start : min(len(data) if end < 0 else end, start + MAX_LINE_BYTES)]
    return start, line.decode(errors="replace").removeprefix("\ufeff").removesuffix("\r")


def lines_backward(data: bytes) -> Iterator[tuple[int, str]]:
    """Yield the start and the text of each non-blank line, last first."""
    end = len(data.rstrip())
    while end > 0:
        start, line = line_at(data, end - 1)
        if line.strip():
            yield start, line
        end = start


def lines_forward(block: Block) -> Iterator[tuple[int, str]]:
    """Yield the place in the file and the text of each non-blank line."""
    offset = block.start
    for raw in block.data.split(b"\n"):
        line = raw[:MAX_LINE_BYTES].decode(errors="replace").removeprefix("\ufeff")
        if line.strip():
            yield offset, line.removesuffix("\r")
        offset += len(raw) + 1


class Tail:
    """Reads a file on from where it left off. It holds no descriptor, so hundreds can be merged."""

    def __init__(self, path: Path, offset: int | None = None) -> None:
        """With an ``offset``, begin at the first line that starts there or later."""
        self.path = path
        self.modified: float | None = None
        self.size = 0
        self.rewritten = False
        """The last ``look`` found another file than the one that was being read."""
        self.skipped = 0
        """The bytes that the last ``look`` passed over."""
        self._position = Position()
        self._floor = offset or 0

    def look(self, window: int | None = None) -> bool:
        """Return whether there is more to read, of which only the last ``window`` bytes will be."""
        with self._opened() as file:
            if file is None:
                return False
            stat = os.fstat(file.fileno())
            self.size, self.modified = stat.st_size, stat.st_mtime
            self.rewritten = not self._position.holds_in(file)
            at = 0 if self.rewritten else self._position.offset
            start = max(self._floor, 0 if window is None else self.size - window)
            self._floor = self.skipped = 0
            if at < start <= self.size:
                self.skipped, at = start - at, _line_start(file, start, self.size)
            self._position = position_at(file, at)
            return at < self.size

    def __iter__(self) -> Iterator[Block]:
        """Yield what follows. An unfinished last line is yielded again next time."""
        while self._position.offset < self.size:
            with self._opened() as file:
                if file is None or not self._position.holds_in(file):
                    return
                block = next(blocks(file, self._position.offset), None)
                if block and block.finished:
                    self._position = position_at(file, block.end)
            if block:
                yield block
            if not (block and block.finished):
                return

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO | None]:
        try:
            with open_regular(self.path, follow_links=False) or nullcontext() as file:
                yield file
        except OSError as error:
            raise Unreadable(self.path, why(error)) from error


def _line_start(file: BinaryIO, near: int, size: int) -> int:
    """Return the start of the next line from ``near``; or of this one, if it is the last."""
    file.seek(near - 1)
    while (rest := file.readline(_BLOCK_BYTES)) and not rest.endswith(b"\n"):
        pass
    if (after := file.tell()) < size:
        return after
    back = max(0, near - MAX_LINE_BYTES)
    newline = os.pread(file.fileno(), near - back, back).rfind(b"\n")
    return back + newline + 1 if newline >= 0 or back == 0 else size
