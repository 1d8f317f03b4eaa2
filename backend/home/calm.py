"""``config/calm``: whether routine rows are folded."""

from pathlib import Path

from backend.core.files import write_atomically
from backend.home.paths import Home


def calm_path(home: Home) -> Path:
    return home.config / "calm"


def parse_calm(text: str) -> bool:
    return text.strip().lower() in ("on", "max")


def write_calm(home: Home, on: bool) -> None:
    home.config.mkdir(exist_ok=True)
    write_atomically(calm_path(home), "on\n" if on else "off\n", durable=False)
