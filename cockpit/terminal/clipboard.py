"""Copying text to the captain's clipboard, wherever the terminal is."""

import os
import shutil
import subprocess
from contextlib import suppress

_LOCAL_TOOLS = {"pbcopy": "", "wl-copy": "WAYLAND_DISPLAY", "xclip -selection clipboard": "DISPLAY"}


def copy_with_tools(text: str) -> None:
    """Cover what OSC 52 does not: tmux ignores it by default, and so does macOS Terminal."""
    commands = ["tmux load-buffer -w -"] if os.environ.get("TMUX") else []
    if not os.environ.get("SSH_CONNECTION"):
        commands += [
            tool for tool, needs in _LOCAL_TOOLS.items() if not needs or needs in os.environ
        ]
    for argv in map(str.split, commands):
        if shutil.which(argv[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    argv,
                    input=text.encode(errors="replace"),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=2,
                )
