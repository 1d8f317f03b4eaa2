"""Unsent text for each recipient, and what was sent before. Both survive a crash."""

from pathlib import Path

from backend.home.paths import Home
from backend.send.store import load, save
from backend.send.turns import turn

HISTORY_ENTRIES = 200
_HISTORY_CHARS = 1 << 20


def save_draft(home: Home, recipient: str, text: str) -> None:
    """Keep ``text``, or with none forget the draft. ``recipient`` may be any short label."""
    if text:
        save(_draft_path(home, recipient), {"recipient": recipient, "text": text})
    else:
        _draft_path(home, recipient).unlink(missing_ok=True)


def load_draft(home: Home, recipient: str) -> str:
    return str(load(_draft_path(home, recipient)).get("text", ""))


def load_history(home: Home) -> list[str]:
    """Return earlier texts, oldest first."""
    return [str(text) for text in load(home.private / "history.json").get("texts", ())]


def add_to_history(home: Home, text: str) -> None:
    with turn(home.private / "history.lock", 5, "the history is in use by another cockpit"):
        texts = [*(old for old in load_history(home) if old != text), text][-HISTORY_ENTRIES:]
        while len(texts) > 1 and sum(map(len, texts)) > _HISTORY_CHARS:
            texts.remove(max(texts[:-1], key=len))
        save(home.private / "history.json", {"texts": texts})


def _draft_path(home: Home, recipient: str) -> Path:
    import hashlib

    name = hashlib.sha256(recipient.encode(errors="replace")).hexdigest()[:24]
    return home.private / "drafts" / f"{name}.json"
