"""Calm's sailboat, and the water that it rides."""

import math

from cockpit.paint.lines import DIM, Line, span

BOAT = "⛵"
_SWELL = "▁▁▂▂▃"
_RIPPLES = "~≈~∼"
_TICKS_A_CELL = 4


def ripples(tick: int) -> Line:
    """Return three cells of water, to go under a boat in a list."""
    start = tick // 2 % len(_RIPPLES)
    return (span((_RIPPLES * 2)[start : start + 2] + " ", "working", DIM),)


def seascape(width: int, tick: int) -> Line:
    """Return a boat that tacks to and fro across two swells, which roll at their own speeds."""
    reach = max(1, width - 8)
    boat = 3 + abs((tick // _TICKS_A_CELL + reach // 2) % (2 * reach) - reach)

    def water(cells: range) -> str:
        return "".join(_SWELL[_height(x, tick, width)] for x in cells)

    return (
        span(water(range(boat)), "working", DIM),
        span(BOAT),
        span(water(range(boat + 2, width)), "working", DIM),
    )


def _height(x: int, tick: int, width: int) -> int:
    swell = 0.65 * math.sin(x * 0.7 + tick * 0.45) + 0.35 * math.sin(x * 0.31 - tick * 0.2)
    shore = min(1, min(x, width - 1 - x) / 3)  # The water lies flat at both ends.
    return min(len(_SWELL) - 1, int((swell + 1) / 2 * shore * len(_SWELL)))
