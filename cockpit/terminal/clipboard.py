"""Copying text to the captain's clipboard, wherever the terminal is."""

import os
import sys

from textual.message_pump import MessagePump

from cockpit.background import in_background
from cockpit.terminal.desktop import has_desktop, run_tool


def copy(owner: MessagePump, text: str) -> None:
    """OSC 52 crosses ssh, but tmux ignores it by default, and so does macOS Terminal."""
    owner.app.copy_to_clipboard(text)
    if os.environ.get("TMUX"):
        in_background(owner, lambda: run_tool(["tmux", "load-buffer", "-w", "-"], text))
    if has_desktop():
        on_linux = "wl-copy" if "WAYLAND_DISPLAY" in os.environ else "xclip -selection clipboard"
        tool = "pbcopy" if sys.platform == "darwin" else on_linux
        in_background(owner, lambda: run_tool(tool.split(), text))
