"""Calling the captain: the terminal's title, its bell, and the desktop."""

import os
import sys
from collections.abc import Sequence
from typing import Any

from textual.app import App
from textual.message_pump import MessagePump

from backend.core.text import one_line
from backend.fleet.snapshot import Need
from cockpit.background import in_background
from cockpit.options import Notify
from cockpit.terminal.desktop import has_desktop, run_tool
from cockpit.terminal.driver import write_to_terminal
from cockpit.wording import NEEDS

_MAX_CHARS = 200
_MAC_SCRIPT = ("on run a", 'display notification (item 1 of a) with title "cockpit"', "end run")


def set_title(app: App[Any], needs: Sequence[Need]) -> None:
    first = f"({len(needs)}) {needs[0].task} {NEEDS[needs[0].kind].word} - " if needs else ""
    write_to_terminal(app, f"\x1b]2;{one_line(first)[:_MAX_CHARS]}{' ' * bool(first)}cockpit\x07")


def alert(owner: MessagePump, needs: Sequence[Need], wanted: Notify) -> None:
    if wanted.bell:
        owner.app.bell()
    if not wanted.desktop:
        return
    more = f" (and {len(needs) - 1} more)" * (len(needs) > 1)
    # Our own words come first: some terminals take a leading number for a command.
    text = one_line(f"Needs you: {needs[0].task}: {needs[0].summary}"[:_MAX_CHARS]) + more
    if not has_desktop():
        sequence = f"\x1b]9;{text}\x07"
        wrapped = f"\x1bPtmux;\x1b{sequence}\x1b\\"  # tmux needs allow-passthrough for this.
        write_to_terminal(owner.app, wrapped if os.environ.get("TMUX") else sequence)
    elif sys.platform == "darwin":
        script = [word for line in _MAC_SCRIPT for word in ("-e", line)]
        in_background(owner, lambda: run_tool(["osascript", *script, text]))
    else:  # As the summary, which unlike the body is never read as markup.
        in_background(owner, lambda: run_tool(["notify-send", "--app-name=cockpit", "--", text]))
