"""Giving a pane the size of the cockpit's frame, and its own size back however the app ends."""

import re
from contextlib import suppress

from backend.core.errors import TmuxError
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Client, Tmux, quote

# Kept on the window, so that a second cockpit does not take our size for the original.
_ORIGINAL = "@cockpit-unfitted"
_SAVED = re.compile(r"(\d+) (\d+) (\S+) (largest|smallest|manual|latest|)")


class Fit:
    def __init__(self, tmux: Tmux, pane: PaneRef) -> None:
        self.pane = pane
        self._tmux = tmux
        self._guard: Client | None = None
        self._saved = ""

    def resize(self, width: int, height: int) -> None:
        target = f"-t {self.pane.id}"
        facts = "#{window_id} #{window_width} #{window_height} #{pane_width} #{pane_height}"
        sizes, layout, saved, *policy = self.pane.run(
            self._tmux,
            f"display-message -p {target} '{facts}'\n"
            f"display-message -p {target} '#{{?window_zoomed_flag,-,#{{window_layout}}}}'\n"
            f"display-message -p {target} '#{{{_ORIGINAL}}}'\n"
            f"show-options -wqv {target} window-size",
        ).split("\n")
        window, *numbers = sizes.split()
        window_width, window_height, pane_width, pane_height = map(int, numbers)
        if (pane_width, pane_height) == (width, height):
            return
        if self._guard is None:
            own = f"{window_width} {window_height} {layout} {policy[0]}"
            self._saved = saved if _SAVED.fullmatch(saved) else own
            self._guard = Client(self._tmux, timeout=None)
            self._guard.leave(_restore(window, self._saved))
        # In a split window the other panes keep their room.
        outer = f"-x {width + window_width - pane_width} -y {height + window_height - pane_height}"
        commands = [
            f"set-option -w {target} {_ORIGINAL} {quote(self._saved)}",
            f"resize-window {target} {outer}",
        ]
        if (window_width, window_height) != (pane_width, pane_height):
            commands.append(f"resize-pane {target} -x {width} -y {height}")
        self.pane.run(self._tmux, "\n".join(commands))

    def release(self) -> None:
        guard, self._guard = self._guard, None
        if guard:
            with suppress(TmuxError):  # The window or the server has gone, and needs no size.
                guard.run("")


def _restore(window: str, saved: str) -> str:
    """The guard is a client of this very server, so the window's id cannot have been reused."""
    width, height, layout, policy = saved.split(" ")
    target = f"-t {window}"
    commands = [f"resize-window {target} -x {width} -y {height}"]
    if "{" in layout or "[" in layout:
        commands.append(f"select-layout {target} {quote(layout)}")
    commands.append(f"set-option -w{'' if policy else 'u'} {target} window-size {policy}")
    commands.append(f"set-option -wu {target} {_ORIGINAL}")
    return "\n".join(commands)
