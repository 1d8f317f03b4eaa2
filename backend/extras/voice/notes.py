"""Filing spoken words as a note: the one thing that voice can change."""

import os
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.home.capabilities import script
from backend.home.inbox import save_note
from backend.home.paths import Home
from backend.send import orders
from backend.send.outbox import Outbox
from backend.tmux.runner import Tmux


def file_note(home: Home, tmux: Tmux, text: str, model: str, seconds: float) -> orders.Order:
    """This takes firstmate's locks, so it never runs in the app's own process."""
    order = orders.note(text, f"voice:{os.urandom(8).hex()}")
    if not script(home, "fm-inbox.sh"):
        # Saved first for the sake of its headers: the outbox finds it by its request id.
        headers = {"source": "voice", "transcript_model": model, "audio_seconds": f"{seconds:.1f}"}
        with suppress(CockpitError, OSError):  # The outbox tries too, and keeps the words.
            save_note(home, order.text, order.request_id, headers)
    return Outbox(home, tmux).deliver(order)
