"""Splitting a reply into a numbered thread. Lengths are counted in code points."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FENCE = "```"


class Thread(NamedTuple):
    messages: tuple[str, ...]
    cut: bool = False
    """It ran past the cap, and its end was dropped."""


def split_thread(text: str, limit: int, cap: int) -> Thread:
    text = text.replace("\r\n", "\n").strip()
    if len(text) <= limit:
        return Thread((text,) if text else ())
    room = limit - 5 - 2 * len(str(cap))
    chunks = list(_chunks(_units(text), room))
    if cut := len(chunks) > cap:
        chunks[cap - 1 :] = [chunks[cap - 1] + "…"]
    numbered = (
        f"{chunk}{_gap(chunk)}({number}/{len(chunks)})" for number, chunk in enumerate(chunks, 1)
    )
    return Thread(tuple(numbered), cut)


def _units(text: str) -> Iterator[str]:
    """Yield fenced blocks as they stand, and paragraphs with their lines joined."""
    lines: list[str] = []
    fenced = False
    for line in text.split("\n"):
        if fenced:
            lines.append(line)
            if _is_fence(line):
                yield "\n".join(lines)
                lines, fenced = [], False
        elif _is_fence(line) or not line.strip():
            if lines:
                yield " ".join(lines)
            fenced = _is_fence(line)
            lines = [line] if fenced else []
        else:
            lines.append(line.strip())
    if lines:
        yield ("\n" if fenced else " ").join(lines)


def _chunks(units: Iterable[str], room: int) -> Iterator[str]:
    fitting: list[str] = []
    for unit in units:
        if len(unit) <= room:
            fitting.append(unit)
            continue
        yield from _packed(fitting, "\n\n", room)
        fitting = []
        pieces = (word[at : at + room] for word in unit.split() for at in range(0, len(word), room))
        yield from _packed(pieces, " ", room)
    yield from _packed(fitting, "\n\n", room)


def _packed(parts: Iterable[str], gap: str, room: int) -> Iterator[str]:
    chunk = ""
    for part in parts:
        if chunk and len(chunk) + len(gap) + len(part) > room:
            yield chunk
            chunk = ""
        chunk = f"{chunk}{gap}{part}" if chunk else part
    if chunk:
        yield chunk


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith(_FENCE)


def _gap(chunk: str) -> str:
    """A number on the line of a closing fence would keep the block open."""
    closed = chunk.count(_FENCE) % 2 == 0 and _is_fence(chunk.rpartition("\n")[2])
    return "\n" if closed else " "
