"""``inbox say``: a recording, or the microphone, becomes a note."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from backend.core.errors import CockpitError
from backend.core.files import open_regular
from backend.extras.activity import note_activity, noting_errors
from backend.extras.installed import needing
from backend.extras.tables import enabled_voice
from backend.extras.voice.notes import file_note
from backend.extras.voice.wire import RATE
from backend.home.paths import Home
from backend.send.orders import Order
from backend.tmux.runner import Tmux

MAX_PIPED_BYTES = 512 << 20


def dictate(
    home: Home, tmux: Tmux, path: str | Callable[[], bytes], progress: Callable[[str], object]
) -> Order:
    """``path`` is a file, ``-`` for standard input, or a function that records a WAV."""
    settings = enabled_voice()
    with noting_errors(home, "voice"):
        with needing("voice"):
            from backend.extras.voice.hearing import Ears
            from backend.extras.voice.recordings import read_recording
        # The models first for a microphone, since what it records is kept nowhere.
        ears = Ears(settings, progress) if callable(path) else None
        with io.BytesIO(path()) if callable(path) else _opened(path) as file:
            sound = read_recording(file, "the input" if callable(path) or path == "-" else path)
        if not (text := (ears or Ears(settings, progress)).hear(sound)):
            raise CockpitError("no speech was heard, so nothing was filed")
        order = file_note(home, tmux, text, settings.whisper, len(sound) / RATE)
    note_activity(home, "voice", f"a spoken note: {order.receipt}")
    return order


def _opened(path: str) -> BinaryIO:
    if path == "-":  # Read whole, because some formats keep their index at the end.
        if len(data := sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)) > MAX_PIPED_BYTES:
            raise CockpitError(f"the input is larger than {MAX_PIPED_BYTES >> 20} MB")
        return io.BytesIO(data)
    if (file := open_regular(Path(path))) is None:
        raise CockpitError(f"there is no recording at {path}")
    return file
