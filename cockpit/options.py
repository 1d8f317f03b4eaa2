"""What the app was opened with."""

import time
from collections.abc import Callable
from typing import NamedTuple

from backend.core.settings import Settings
from backend.tmux.runner import Tmux
from cockpit.keymap import Keymap
from themes import Theme


class Options(NamedTuple):
    tmux: Tmux
    settings: Settings
    keymap: Keymap
    theme: Theme
    read_only: bool = False
    clock: Callable[[], float] = time.time
