"""The captain's desktop, where the cockpit runs on the same machine."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress


def has_desktop() -> bool:
    shown = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(shown) and not os.environ.get("SSH_CONNECTION")


def run_tool(argv: Sequence[str], text: str = "") -> None:
    """Run a desktop's helper, if it is installed. It must keep off our terminal."""
    with suppress(OSError):
        quiet = subprocess.DEVNULL
        subprocess.run(
            argv,
            input=text.encode(errors="replace"),
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )


def open_link(url: str) -> None:
    run_tool(["open" if sys.platform == "darwin" else "xdg-open", url])
