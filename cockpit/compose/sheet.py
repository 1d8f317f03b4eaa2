"""The frame around the text box: the question above it, and the wire form below."""

from itertools import islice

from backend.core.text import plain
from backend.send.marker import SEPARATOR
from cockpit.compose.form import Form, Preview
from cockpit.paint.box import Border, boxed
from cockpit.paint.canvas import Canvas
from cockpit.paint.lines import BOLD, Line, badge, paragraphs, quoted, span

MARGIN = 4
"""The cells to the left of the text box."""
_WIRE_ROWS = 2
_CHARS_SHOWN = 4000


class Sheet(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.above: list[Line] = []
        self.below: list[Line] = []
        self._preview = Preview("", "border")

    def fill(self, form: Form, preview: Preview, width: int, context_rows: int) -> None:
        room = width - MARGIN - 2
        context = [
            (span("   "), *line)
            for text, role in form.context
            for line in paragraphs(text[:_CHARS_SHOWN], room, role)
        ]
        if len(context) > context_rows:  # The question comes last, and matters most.
            context[: len(context) - context_rows + 1] = [(span("   …", "muted"),)]
        notices = [("✗", "danger", preview.refusal)] if preview.refusal else []
        notices += [("!", "attention", warning) for warning in preview.warnings]
        self.above, self._preview = context, preview
        self.below = _wire_lines(preview.wire, room) + [
            (span("   " if n else f" {glyph} ", role, BOLD), *line)
            for glyph, role, text in notices
            for n, line in enumerate(islice(paragraphs(text, room, role), 3))
        ]
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        label, role, route = self._preview[:3]
        blank: list[Line] = [()] * (height - 3 - len(self.above) - len(self.below))
        body = [*self.above, (span(" › ", role, BOLD),), *blank, *self.below]
        right = (quoted(route, "muted"),) if route else ()
        border = Border(role, title=(badge(label, role),), bottom_right=right)
        return boxed(body, border, width, height)


def _wire_lines(wire: str, width: int) -> list[Line]:
    """Show the invisible separator and line ends, because they are part of what is sent."""
    shown = plain(wire[: width * (_WIRE_ROWS + 1)].replace(SEPARATOR, "<U+2063>"))
    rows = list(paragraphs(shown.replace("\n", "⏎"), width - 2, "muted")) if shown else []
    if len(rows) > _WIRE_ROWS:
        rows[_WIRE_ROWS - 1 :] = [(*rows[_WIRE_ROWS - 1], span(" …", "muted"))]
    return [(span("   " if n else " → ", "muted"), *row) for n, row in enumerate(rows)]
