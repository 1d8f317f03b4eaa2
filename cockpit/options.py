"""What the app was opened with."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from backend.core.settings import Settings
from backend.tmux.runner import Tmux
from cockpit.keymap import Keymap
from themes import Theme


class Step(Protocol):
    """One step of a trace that is being run."""

    @property
    def say(self) -> str: ...
    @property
    def until(self) -> str: ...
    @property
    def state(self) -> str: ...
    @property
    def ms(self) -> float | None: ...


Voyage = Callable[[], Sequence[Step]]


class Notify(NamedTuple):
    """The ``[notify]`` table."""

    bell: bool = False
    desktop: bool = False


class Options(NamedTuple):
    tmux: Tmux
    settings: Settings
    keymap: Keymap
    theme: Theme
    read_only: bool = False
    clock: Callable[[], float] = time.time
    voyage: Voyage | None = None
    notify: Notify = Notify()
