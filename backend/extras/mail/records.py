"""What a home remembers of its mail: which messages have had their wake."""

from pathlib import Path
from typing import NamedTuple

from backend.core.files import append_line, read_text, write_atomically
from backend.core.text import counted, one_line
from backend.home.fields import parse_epoch, parse_fields
from backend.home.paths import Home
from backend.home.wakes import parse_wakes, queue_path

_SHOWN = 5


class Cursor(NamedTuple):
    validity: str = ""
    """The mailbox's UIDVALIDITY. A UID means nothing under another."""
    woken: frozenset[int] = frozenset()
    retry: frozenset[int] = frozenset()
    """Those whose wake had placeholders, because their header could not be fetched."""


def seen_path(home: Home) -> Path:
    return home.state / ".mail-seen"


def armed_path(home: Home) -> Path:
    return home.state / (".mail-armed" if home.own else "mail.check.sh")


def read_cursor(home: Home) -> Cursor:
    seen = read_text(seen_path(home)) or ""
    validity = parse_fields(seen).get("uidvalidity", "").strip()
    return Cursor(validity, _uids(seen), _uids(read_text(_retry_path(home)) or ""))


def start_cursor(home: Home, validity: str) -> Cursor:
    _retry_path(home).unlink(missing_ok=True)
    write_atomically(seen_path(home), f"uidvalidity={validity}\n")
    return Cursor(validity)


def mark_woken(home: Home, uid: int) -> None:
    append_line(seen_path(home), str(uid))


def save_retries(home: Home, uids: set[int]) -> None:
    write_atomically(_retry_path(home), "".join(f"{uid}\n" for uid in sorted(uids)))


def record_lines(home: Home) -> tuple[str, ...]:
    """Describe the records, which both kinds of home keep alike."""
    armed = armed_path(home).exists()
    if not (armed or seen_path(home).exists()):
        return ()
    wakes = parse_wakes(read_text(queue_path(home)) or "")
    waiting = [wake.payload for wake in wakes if wake.key.startswith("mail:")]
    return (
        f"{'armed' if armed else 'not armed'}; "
        f"{counted(len(read_cursor(home).woken), 'message')} announced, "
        f"{len(waiting)} waiting for the first mate",
        *(one_line(payload.removeprefix("check: ")) for payload in waiting[::-1][:_SHOWN]),
    )


def _retry_path(home: Home) -> Path:
    return home.state / ".mail-retry"


def _uids(text: str) -> frozenset[int]:
    return frozenset(filter(None, map(parse_epoch, text.split("\n"))))
