"""Keys and pastes, delivered to exactly one pane or not at all."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from backend.core.errors import TmuxError
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Client, Tmux

_BYTES_PER_COMMAND = 200  # tmux's parser has a small stack for arguments.
_SYNCHRONIZED = "panes-are-synchronized"
_PASTE_MARK = re.compile(rb"\x1b\[20[01]~")
# tmux types an unknown name as text, and S-Enter is unknown to some versions.
_KEY_NAME = re.compile(
    r"(?:[CM]-){0,2}(?:Enter|Escape|Tab|BTab|BSpace|Space|[a-z0-9])"
    r"|(?:[CMS]-){0,3}(?:Up|Down|Left|Right|Home|End|PPage|NPage|PageUp|PageDown|IC|DC|F[1-9]|F1[0-2])"
)


class NamedKey(NamedTuple):
    """A key that tmux encodes itself, because the bytes depend on the pane's modes."""

    name: str


def is_key_name(name: str) -> bool:
    return bool(_KEY_NAME.fullmatch(name))


def send_keys(tmux: Tmux | Client, pane: PaneRef, keys: Iterable[bytes | NamedKey]) -> None:
    """Type exact bytes and named keys, in order."""
    commands = []
    for key in keys:
        if isinstance(key, NamedKey):
            if not is_key_name(key.name):
                raise TmuxError(f"{key.name!r} is not a key name; try Enter, Escape or C-c")
            commands.append(f"send-keys -t {pane.id} {key.name}")
            continue
        for start in range(0, len(key), _BYTES_PER_COMMAND):
            piece = key[start : start + _BYTES_PER_COMMAND]
            commands.append(f"send-keys -t {pane.id} -H {piece.hex(' ')}")
    _deliver(tmux, pane, "\n".join(commands))


def paste(tmux: Tmux, pane: PaneRef, data: bytes, *, keep_newlines: bool = False) -> None:
    """Paste any amount, bracketed if the program asked. LF becomes CR, as in a terminal."""
    while _PASTE_MARK.search(data):  # An end mark inside would turn the rest into keys.
        data = _PASTE_MARK.sub(b"", data)
    if not data:
        return
    name = f"cockpit-{os.urandom(6).hex()}"
    tmux.load_buffer(name, data)
    try:
        _deliver(tmux, pane, f"paste-buffer -pd{'r' * keep_newlines} -b {name} -t {pane.id}")
    except TmuxError:
        with suppress(TmuxError):
            tmux.run(f"delete-buffer -b {name}", timeout=1)
        raise


def _deliver(tmux: Tmux | Client, pane: PaneRef, commands: str) -> None:
    alone = "#{||:#{!=:#{pane_synchronized},1},#{==:#{window_panes},1}}"
    try:
        pane.run(tmux, f"copy-mode -q -t {pane.id}\n{commands}", (alone, _SYNCHRONIZED))
    except TmuxError as error:
        if _SYNCHRONIZED not in str(error):
            raise
        why = "synchronize-panes would copy it to the other panes"
        raise TmuxError(f"nothing was typed: {why}") from None
