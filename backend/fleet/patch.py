"""One file's changes: from git's patch format, or from a file that git does not know."""

import os
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import Unreadable
from backend.core.files import open_regular
from backend.core.text import visible

MAX_FILE_BYTES = 8 << 20

_NOT_SHOWN = f"binary, or over {MAX_FILE_BYTES >> 20} MB"


class FileDiff(NamedTuple):
    path: str
    change: str
    """``added``, ``deleted``, ``modified``, ``renamed`` or ``untracked``."""
    lines: tuple[str, ...] = ()
    """Its hunks, safe to print. Each line starts with ``@@``, ``+``, ``-``, a space or ``\\``."""
    added: int = 0
    removed: int = 0
    old_path: str = ""
    note: str = ""
    """What the lines do not show: that it is binary, or that its mode changed."""


def parse_patch(patch: bytes) -> list[FileDiff]:
    """Read the output of ``git diff-index --patch --no-prefix``."""
    return [_file_diff(part) for part in (b"\n" + patch).split(b"\ndiff --git ")[1:]]


def untracked_diff(worktree: Path, name: str) -> FileDiff:
    path, file = worktree / name, FileDiff(_shown(name), "untracked")
    if name.endswith("/"):
        return file._replace(note="a repository of its own")
    try:
        if path.is_symlink():  # It could point at anything of the captain's.
            return file._replace(note=f"a link to {_shown(os.readlink(path))}")
        if not (source := open_regular(path, follow_links=False)):
            return file._replace(note="gone, or its name is not UTF-8")
        with source:
            small = os.fstat(source.fileno()).st_size <= MAX_FILE_BYTES
            data = source.read(MAX_FILE_BYTES) if small else b"\0"
    except (Unreadable, OSError) as error:
        return file._replace(note=_shown(str(error)))
    if not data or b"\0" in data[:8000]:
        return file._replace(note=_NOT_SHOWN if data else "empty")
    lines = [f"+{line}" for line in _lines(data)]
    return file._replace(lines=(f"@@ -0,0 +1,{len(lines)} @@", *lines), added=len(lines))


def _file_diff(part: bytes) -> FileDiff:
    head, at, hunks = part.partition(b"\n@@ ")
    names, *headers = head.split(b"\n")

    def header(start: bytes) -> bytes:
        return next((line[len(start) :] for line in headers if line.startswith(start)), b"")

    # Unless it was renamed, the first line holds the same name twice.
    path, old_path = header(b"rename to ") or names[: len(names) // 2], header(b"rename from ")
    change = "added" if header(b"new file") else "deleted" if header(b"deleted") else "modified"
    notes = [_NOT_SHOWN] * bool(header(b"Binary files"))
    if mode := header(b"new mode "):
        notes.append(_unquoted(b"mode %s to %s" % (header(b"old mode ")[-3:], mode[-3:])))
    return FileDiff(
        _unquoted(path),
        "renamed" if old_path else change,
        tuple(_lines(b"@@ " + hunks)) if at else (),
        hunks.count(b"\n+"),
        hunks.count(b"\n-"),
        _unquoted(old_path),
        "; ".join(notes),
    )


def _lines(data: bytes) -> list[str]:
    text = data.replace(b"\r\n", b"\n").decode(errors="replace")
    return visible(text).removesuffix("\n").split("\n")


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return _shown(name.decode(errors="replace"))


def _shown(name: str) -> str:
    return visible(name).replace("\n", "␊").replace("\t", "␉")
