"""What the sidebar needs to know of a panel."""

from collections.abc import Callable
from typing import Any, NamedTuple

from backend.fleet.snapshot import Snapshot
from cockpit.paint.lines import Line
from cockpit.situation import Item


class Look(NamedTuple):
    """How a row is to be drawn."""

    width: int
    now: float
    roomy: bool = True
    """Whether there is room for two lines a row."""
    spinner: str = ""


class Panel(NamedTuple):
    title: str
    items: Callable[[Snapshot], list[Item]]
    draw: Callable[[Any, Look], list[Line]]
    """Given an item's value; returns one line, or two if ``roomy``."""
    role: str = "text"
    always_roomy: bool = False
