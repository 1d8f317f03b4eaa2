"""What the sidebar needs to know of a panel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from backend.fleet.snapshot import Snapshot
from cockpit.paint.lines import Line
from cockpit.situation import Item

if TYPE_CHECKING:
    from cockpit.options import Step
    from cockpit.panels.sent import Sent


class Board(NamedTuple):
    """What the panels list."""

    snapshot: Snapshot
    now: float
    sent: Sequence[Sent] = ()
    voyage: Sequence[Step] = ()
    snoozed: frozenset[str] = frozenset()


class Look(NamedTuple):
    """How a row is to be drawn."""

    width: int
    now: float
    roomy: bool = True
    """Whether there is room for two lines a row."""
    tick: int = 0
    """Counts up while something moves."""
    calm: bool = False
    lead: str = ""


class Panel(NamedTuple):
    title: str
    items: Callable[[Board], list[Item]]
    draw: Callable[[Any, Look], list[Line]]
    """Given an item's value; returns one line, or two if ``roomy``."""
    role: str = "text"
    always_roomy: bool = False
