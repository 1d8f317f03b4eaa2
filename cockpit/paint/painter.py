"""Giving lines the theme's colours, and writing them in as few bytes as the terminal needs."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.color import Color, ColorSystem
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from cockpit.paint import lines
from cockpit.paint.glyphs import TO_ASCII
from cockpit.paint.lines import DIM, Line, Pen
from themes import Colour, Theme

_ATTRIBUTES = {
    "bold": lines.BOLD,
    "dim": DIM,
    "italic": lines.ITALIC,
    "underline": lines.UNDERLINE,
    "reverse": lines.REVERSE,
    "conceal": lines.HIDDEN,
    "strike": lines.STRIKE,
}


class RenderedStrip(Strip):
    """A strip that knows its bytes. Textual would restate every colour for every word."""

    __slots__ = ("data",)
    data: str

    def render(self, console: Console) -> str:
        return self.data

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class Painter:
    """One theme on one terminal. ``depth`` is None where there is to be no colour."""

    def __init__(self, theme: Theme, depth: ColorSystem | None, *, ascii_only: bool) -> None:
        self.theme = theme
        self.depth = depth
        self.ascii_only = ascii_only
        self.strip = lru_cache(maxsize=600)(self._strip)
        self._style = lru_cache(maxsize=2048)(self._resolve)
        self._step = lru_cache(maxsize=4096)(self._transition)

    def _strip(self, line: Line, width: int) -> RenderedStrip:
        segments, data, last = [], [], None
        for text, pen in line:
            if self.ascii_only and isinstance(pen.fg, str):  # Agents' own text is left alone.
                text = text.translate(TO_ASCII)
            segments.append(Segment(text, self._style(pen)))
            data.append(self._step(last, pen) + text)
            last = pen
        strip = RenderedStrip(segments, width)
        strip.data = "".join(data) + "\x1b[m"
        return strip

    def _resolve(self, pen: Pen) -> Style:
        fg, bg, flags = pen
        colours = self.theme.colours
        if fg == "muted" and (self.depth is None or colours["muted"] is None):
            flags |= DIM
        if fg is None or (bg is None and not self.theme.dark and _is_white(fg)):
            fg = "text"  # An agent that assumes a dark terminal must stay readable.
        pair = [
            colours[c] if isinstance(c, str) else c
            for c in (fg, "background" if bg is None else bg)
        ]
        color, bgcolor = (_rich(colour if self.depth else None) for colour in pair)
        attributes = {name: True for name, flag in _ATTRIBUTES.items() if flags & flag}
        return Style(color=color, bgcolor=bgcolor, **attributes)  # type: ignore[arg-type]

    def _codes(self, pen: Pen) -> tuple[str, str, str]:
        style, depth = self._style(pen), self.depth or ColorSystem.STANDARD
        assert style.color and style.bgcolor
        codes = (str(flag.bit_length() - 1) for n, flag in _ATTRIBUTES.items() if getattr(style, n))
        return (
            ";".join(("0", *codes)),
            ";".join(style.color.downgrade(depth).get_ansi_codes()),
            ";".join(style.bgcolor.downgrade(depth).get_ansi_codes(foreground=False)),
        )

    def _transition(self, last: Pen | None, pen: Pen) -> str:
        new = self._codes(pen)
        old = self._codes(last) if last else ("", "", "")
        if old[0] != new[0]:
            old = ("", "39", "49")  # Attributes are set after a reset, which clears colours too.
        changed = [code for code, before in zip(new, old, strict=True) if code != before]
        return f"\x1b[{';'.join(changed)}m" if changed else ""


def _rich(colour: Colour) -> Color:
    if colour is None:
        return Color.default()
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.from_rgb(*colour)


def _is_white(colour: Colour | str) -> bool:
    if isinstance(colour, tuple):
        return min(colour) >= 208
    return colour in (7, 15, 231, 252, 253, 254, 255)
