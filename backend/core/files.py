"""Reading files that anything may have damaged, and writing ones that a crash cannot tear."""

import errno
import os
import stat
from pathlib import Path
from typing import BinaryIO

from backend.core.errors import Unreadable

MAX_RECORD_BYTES = 16 << 20
"""For files that are read whole. Status logs are streamed and have no limit."""


def open_regular(path: Path, *, follow_links: bool = True) -> BinaryIO | None:
    """Open a file, or return None if it is absent. A pipe in its place cannot block us."""
    flags = os.O_RDONLY | os.O_NONBLOCK | (0 if follow_links else os.O_NOFOLLOW)
    try:
        fd = os.open(path, flags)
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError as error:
        refused_link = error.errno == errno.ELOOP and not follow_links
        raise Unreadable(path, "is a symbolic link" if refused_link else why(error)) from error
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise Unreadable(path, "is not a regular file")
    return open(fd, "rb")


def read_text(path: Path) -> str | None:
    """Return a file's text with LF line ends and no BOM, or None if it is absent."""
    file = open_regular(path)
    if file is None:
        return None
    try:
        with file:
            if os.fstat(file.fileno()).st_size > MAX_RECORD_BYTES:
                raise Unreadable(path, f"is larger than {MAX_RECORD_BYTES >> 20} MB")
            data = file.read()
    except OSError as error:
        raise Unreadable(path, why(error)) from error
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Unreadable(path, "is UTF-16; save it as UTF-8")
    line_end = "\r\n" if b"\n" in data else "\r"
    return data.decode(errors="replace").removeprefix("\ufeff").replace(line_end, "\n")


def first_line(path: Path) -> str:
    """Return a file's first line, trimmed; empty if the file is absent."""
    return (read_text(path) or "").strip().partition("\n")[0].strip()


def list_names(folder: Path) -> list[str]:
    """Return the names in a folder, unsorted; none if it is absent."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Unreadable(folder, why(error)) from error


def modified(path: Path) -> float | None:
    """Return a file's modification time, or None if it has none that we can see."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None


def write_atomically(path: Path, text: str, *, mode: int = 0o600, durable: bool = True) -> None:
    """Replace a file by rename from a dot file, so that no reader sees half of it."""
    draft = path.with_name(f".{path.name.lstrip('.')}.{os.urandom(4).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def append_line(path: Path, line: str, *, mode: int = 0o600) -> None:
    """Add one line in one write, starting a new line if the last was left unfinished."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(path, flags, mode), "ab") as file:
        if not stat.S_ISREG((found := os.fstat(file.fileno())).st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", str(path))  # A pipe would lose it.
        size = found.st_size
        unfinished = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write(b"\n" * unfinished + line.encode(errors="surrogateescape") + b"\n")


def explained(error: Exception) -> str:
    """Return an error as a captain should read it: the system's have no number, and no quotes."""
    if not isinstance(error, OSError):
        return str(error)
    return f"{error.filename}: {why(error)}" if error.filename else why(error)


def why(error: OSError) -> str:
    """Return the system's words for an error, to follow a colon."""
    return (error.strerror or str(error)).lower()
