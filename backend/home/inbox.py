"""``state/inbox/``: the captain's notes to the first mate, and its replies."""

import os
import re
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError, Unreadable, UsageError
from backend.core.files import first_line, list_names, modified, read_text, write_atomically
from backend.home.capabilities import Rules
from backend.home.fields import parse_epoch
from backend.home.letters import format_letter, parse_letter, utc_now
from backend.home.paths import Home
from backend.home.wakes import append_wake, parse_wakes, queue_lock, queue_path

HANDLED_SHOWN = 50

_NOTE_ID = re.compile(r"(?!.*\.\.)[A-Za-z0-9_-][A-Za-z0-9._-]{0,127}")
_REQUEST_ID = re.compile(r"(?!\.)[A-Za-z0-9._:-]{1,128}")
_SUMMARY_CHARS = 100


class Note(NamedTuple):
    id: str
    at: float
    body: str
    source: str = "text"
    request_id: str = ""
    announced: bool = True
    """False only where the records prove that its wake was never queued."""
    handled: bool = False
    reply: str | None = None

    @property
    def state(self) -> str:
        if self.reply is not None:
            return "replied"
        return "picked up" if self.handled else "queued" if self.announced else "not announced"


def inbox_dir(home: Home) -> Path:
    return home.state / "inbox"


def wake_key(note_id: str) -> str:
    return f"inbox:{note_id}"


def read_notes(home: Home) -> tuple[Note, ...]:
    """Return every pending note and the latest handled ones, oldest first.

    Reading again costs four listings and a look at each file's time.
    """
    folder = inbox_dir(home)
    # Pending first: a note that moves between the two listings is then in the second.
    pending = _ids_in(folder)
    handled = set(sorted(_ids_in(folder / "handled"))[-HANDLED_SHOWN:])
    announced, replied = (set(list_names(folder / name)) for name in (".announced", ".replies"))
    notes = []
    for id_ in pending | handled:
        path = f"{folder}/{'handled/' if id_ in handled else ''}{id_}.note"
        at, headers, body = _letter(path)
        notes.append(
            Note(
                id_,
                at,
                body,
                headers.get("source", "text"),
                headers.get("request_id", ""),
                id_ in announced or headers.get("announce_marker") != "1",
                id_ in handled,
                _letter(f"{folder}/.replies/{id_}")[2] if id_ in replied else None,
            )
        )
    return tuple(sorted(notes, key=lambda note: (note.at, note.id)))


def save_note(home: Home, body: str, request_id: str, headers: Mapping[str, str] = {}) -> str:
    """Store a note and return its id. A request id that was used before gives the first note."""
    from backend.home.locks import locked  # Readers need none of it, and start faster without.

    if not _REQUEST_ID.fullmatch(request_id):
        raise UsageError("a request id is 1 to 128 letters, digits and ._:- with no leading dot")
    folder = inbox_dir(home)
    for made in (home.state, folder, folder / ".requests", folder / "handled"):
        made.mkdir(mode=0o700, exist_ok=True)
    with locked(folder / ".notes.lock"):
        request = folder / ".requests" / request_id
        if not _NOTE_ID.fullmatch(id_ := first_line(request)):
            id_ = f"{int(time.time())}-{os.urandom(3).hex()}"
            write_atomically(request, f"{id_}\n")
        if not note_path(home, id_):
            fields = {"id": id_, "at": utc_now(), "source": "text", **headers}
            fields |= {"announce_marker": "1", "request_id": request_id}
            text = format_letter(fields, body.removesuffix("\n") + "\n")
            write_atomically(folder / f"{id_}.note", text)
    return id_


def announce_note(home: Home, rules: Rules, note_id: str) -> None:
    """Queue a note's wake, unless that was done before or the note is already handled."""
    from backend.home.locks import locked

    folder = inbox_dir(home)
    path, marker = folder / f"{note_id}.note", folder / ".announced" / note_id
    marker.parent.mkdir(mode=0o700, exist_ok=True)
    with locked(queue_lock(home)):
        if marker.exists() or (text := read_text(path)) is None:
            return
        # A sender that died before writing the marker has left its wake in the queue.
        queued = parse_wakes(read_text(queue_path(home)) or "")
        if all(wake.key != wake_key(note_id) for wake in queued):
            summary = parse_letter(text)[1].removesuffix("\n")[:_SUMMARY_CHARS]
            payload = f"check: captain inbox note {note_id} - {summary}"
            if not home.own:  # Only a home that has never heard of the inbox is written natively.
                payload += (
                    f" (read the captain's note in {path}, then move it to {folder}/handled/)"
                )
            append_wake(home, rules, "check", wake_key(note_id), payload)
        write_atomically(marker, f"{utc_now()}\n")


def note_path(home: Home, note_id: str) -> Path | None:
    """Return where a note is now, pending or handled."""
    folders = (inbox_dir(home), inbox_dir(home) / "handled") if _NOTE_ID.fullmatch(note_id) else ()
    return next(filter(os.path.exists, (folder / f"{note_id}.note" for folder in folders)), None)


def acknowledge_note(home: Home, note_id: str) -> None:
    handled = inbox_dir(home) / "handled"
    path = _existing(home, note_id)
    handled.mkdir(mode=0o700, exist_ok=True)
    os.replace(path, handled / path.name)


def reply_to_note(home: Home, note_id: str, body: str) -> None:
    """Store the first mate's one reply to a note."""
    from backend.home.locks import locked

    _existing(home, note_id)
    folder = inbox_dir(home) / ".replies"
    folder.mkdir(mode=0o700, exist_ok=True)
    with locked(inbox_dir(home) / ".replies.lock"):
        if (folder / note_id).exists():
            raise CockpitError(f"note {note_id} already has its reply")
        # The counter goes first, so it is never behind a stored reply.
        seq = (parse_epoch(first_line(folder / ".seq")) or 0) + 1
        write_atomically(folder / ".seq", f"{seq}\n")
        headers = {"id": note_id, "at": utc_now(), "seq": seq}
        write_atomically(folder / note_id, format_letter(headers, body.removesuffix("\n") + "\n"))


def _existing(home: Home, note_id: str) -> Path:
    if path := note_path(home, note_id):
        return path
    raise CockpitError(f"there is no note {note_id}; `cockpit inbox list` shows their ids")


def _ids_in(folder: Path) -> set[str]:
    stems = (name[:-5] for name in list_names(folder) if name.endswith(".note"))
    return set(filter(_NOTE_ID.fullmatch, stems))


def _letter(path: str) -> tuple[float, Mapping[str, str], str]:
    written = modified(Path(path)) or 0
    return written, *_parsed(path, written)


@lru_cache(maxsize=512)
def _parsed(path: str, _written: float) -> tuple[Mapping[str, str], str]:
    try:
        headers, body = parse_letter(read_text(Path(path)) or "")
    except Unreadable as error:
        return {}, f"({error})"
    return headers, body.removesuffix("\n")
