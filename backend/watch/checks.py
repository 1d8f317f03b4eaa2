"""Custom checks: scripts that the watcher runs now and then, only as they were registered."""

import hashlib
import os
import stat
import tempfile
import time
from pathlib import Path

from backend.core.errors import CockpitError, Unreadable
from backend.core.files import first_line, list_names, open_regular, read_text, write_atomically
from backend.core.text import one_line
from backend.crew.own import Refused, checked_name
from backend.home.paths import Home
from backend.watch.children import run_limited
from backend.watch.queue import queue_wake
from backend.watch.timing import Timing

MAX_SCRIPT_BYTES = 1 << 20

_TRUST = "fm-custom-check-v1"
_SUFFIX = ".check.sh"


def register_check(home: Home, check_id: str, script: Path | None = None) -> str:
    """Pin ``state/<id>.check.sh``, copied from ``script`` if given. Return its SHA-256."""
    path = home.task_file(checked_name(check_id, "a check's id"), "check.sh")
    body = _body(script or path, follow_links=script is not None)
    if body is None:
        raise Refused(f"there is no script at {script or path}")
    # A shell cannot run a script as Windows editors save it.
    body = body.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    write_atomically(path, body.decode(errors="surrogateescape"), mode=0o700)
    digest = hashlib.sha256(body).hexdigest()
    write_atomically(home.task_file(check_id, "check-trust"), f"{_TRUST}\n{digest}\n")
    _complaint_path(home, check_id).unlink(missing_ok=True)
    return digest


def retire_check(home: Home, check_id: str) -> None:
    if check_id not in check_ids(home):
        raise Refused(f"there is no check {check_id}")
    home.task_file(check_id, "check.sh").unlink()
    home.task_file(check_id, "check-trust").unlink(missing_ok=True)
    _complaint_path(home, check_id).unlink(missing_ok=True)


def check_ids(home: Home) -> list[str]:
    names = list_names(home.state)
    return sorted(n.removesuffix(_SUFFIX) for n in names if n.endswith(_SUFFIX) and n[0] != ".")


def trusted_body(home: Home, check_id: str) -> bytes:
    """Return a check's script, or raise with why it must not run."""
    path = home.task_file(check_id, "check.sh")
    trust = (read_text(home.task_file(check_id, "check-trust")) or "").split()
    body = _body(path, follow_links=False)
    if not trust or body is None:
        raise Refused("it is not registered")
    if trust != [_TRUST, hashlib.sha256(body).hexdigest()]:
        raise Refused("it has changed since it was registered")
    if stat.S_IMODE(path.stat().st_mode) != 0o700:
        raise Refused("its mode is not 0700")
    return body


class Checks:
    def __init__(self, home: Home, timing: Timing) -> None:
        self._home, self._timing = home, timing
        self._due: dict[str, float] = {}

    def __call__(self) -> None:
        for check_id in check_ids(self._home):
            if time.monotonic() >= self._due.get(check_id, 0):
                self._run(check_id)

    def _run(self, check_id: str) -> None:
        home = self._home
        path, complaint = home.task_file(check_id, "check.sh"), _complaint_path(home, check_id)
        try:
            body = trusted_body(home, check_id)
        except CockpitError as error:
            if check_id not in self._due:  # It may be half way through being registered.
                self._due[check_id] = time.monotonic() + 1
            elif first_line(complaint) != str(error):
                queue_wake(home, "check", str(path), f"{path}: not run, because {error}")
                write_atomically(complaint, f"{error}\n", durable=False)
            return
        self._due[check_id] = time.monotonic() + self._timing.check
        complaint.unlink(missing_ok=True)
        # The very bytes that were checked run, whatever happens to the file meanwhile.
        with tempfile.NamedTemporaryFile(prefix="cockpit-check-") as copy:
            copy.write(body)
            copy.flush()
            argv = [*_interpreter(body), copy.name]
            output = one_line(run_limited(argv, home.root, self._timing.check_limit).output)
        if output:
            queue_wake(home, "check", str(path), f"{path}: {output}")


def _interpreter(body: bytes) -> list[str]:
    line = body.partition(b"\n")[0]
    return (line.startswith(b"#!") and os.fsdecode(line[2:]).split()) or ["sh"]


def _body(path: Path, *, follow_links: bool) -> bytes | None:
    file = open_regular(path, follow_links=follow_links)
    if file is None:
        return None
    with file:
        body = file.read(MAX_SCRIPT_BYTES + 1)
    if len(body) > MAX_SCRIPT_BYTES:
        raise Unreadable(path, "is larger than 1 MB")
    return body


def _complaint_path(home: Home, check_id: str) -> Path:
    return home.state / f".check-reported-{check_id}"
