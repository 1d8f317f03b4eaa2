"""Following an append-only file by byte offset, and noticing when it was rewritten."""

import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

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
