"""Waking the first mate of an own home for something that came from outside."""

from collections.abc import Callable

from backend.core.files import read_text
from backend.home.capabilities import LATEST
from backend.home.locks import locked
from backend.home.paths import Home
from backend.home.wakes import append_wake, parse_wakes, queue_lock, queue_path


def wake_once(home: Home, key: str, detail: str, remember: Callable[[], object]) -> None:
    """Queue a wake, then record that it was. Killed in between, the next try finds it queued."""
    payload = f"check: {detail}"
    with locked(queue_lock(home)):
        queued = parse_wakes(read_text(queue_path(home)) or "")
        if not any(wake.key == key and wake.payload == payload for wake in queued):
            append_wake(home, LATEST, "check", key, payload)
        remember()
