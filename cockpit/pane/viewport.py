"""Which part of a pane is in view: live or scrolled back, wrapped or panned, and any selection."""

from backend.core.text import ESCAPE_SEQUENCE
from backend.tmux.capture import Frame
from cockpit.paint.lines import Line, fitted, inverted, text_of, text_width
from cockpit.pane.page import Page, Point, Shown


class Viewport:
    def __init__(self) -> None:
        self.live: Frame | None = None
        self.held: Frame | None = None
        """What is shown in place of the live frame while scrolled back or selecting."""
        self.pan: int | None = None
        self.calm = self.unfolded = False
        self.harness = ""
        self.selection: tuple[Point, Point] | None = None
        self.shown: list[Shown] = []
        self.cursor: tuple[int, int] | None = None
        """Where the pane's cursor was last drawn."""
        self._top = 0
        self._size = (1, 1)
        self._page: Page | None = None
        self._page_for: object = None

    @property
    def page(self) -> Page | None:
        frame = self.held or self.live
        folding = self.calm and not self.unfolded
        wanted = (id(frame), self._size[0], self.pan, folding)
        if wanted != self._page_for:
            self._page_for = wanted
            folds = _folds(frame, self.harness) if frame and folding else ()
            self._page = frame and Page(frame, self._size[0], self.pan, folds)
        return self._page

    @property
    def cursor_visible(self) -> bool:
        return bool(self.page and self.page.frame.cursor_visible)

    @property
    def rows_above(self) -> int:
        return self._top if self.shown else 0

    @property
    def rows_below(self) -> int:
        page = self.page
        if not page or not self.shown:
            return 0
        row, piece = self.shown[-1]
        whole = page.pieces(row)[-1:] == (piece,)
        return max(0, page.last_row - row + (not whole))

    def draw(self, width: int, height: int, *, with_cursor: bool = True) -> list[Line]:
        self._size = (width, height)
        page = self.page
        if page is None:
            self.shown = []
            return []
        if not self.held:
            self._top = page.live_top(height)
        self.shown = page.shown_from(self._top, height)
        lines = [piece.line for _, piece in self.shown]
        self.cursor = self._find_cursor(page.frame, width)
        if self.selection:
            return [self._highlighted(*pair, width) for pair in zip(lines, self.shown, strict=True)]
        if self.cursor and self.cursor_visible and with_cursor:
            x, y = self.cursor
            lines[y] = _with_cursor(fitted(lines[y], width), x)
        return lines

    def follow(self) -> None:
        """Go back to the live screen."""
        self.held = self.selection = None

    def hold(self, frame: Frame | None = None) -> None:
        """Stop at the live frame, or at the same place in a capture that has its history too."""
        before = self.held or self.live
        if frame and before:
            self._top = max(0, self._top + len(frame.rows) - len(before.rows))
        self.held, self.selection = frame or before, None

    def scroll(self, rows: int) -> None:
        """Move down, or up if negative. Moving past the end follows the live screen again."""
        if rows > 0 and not self.rows_below:
            self.follow()
            return
        self.held = self.held or self.live
        if page := self.page:
            height = self._size[1]
            first_live = len(page.frame.rows) - page.frame.height
            end = max(first_live, page.top_ending_at(page.last_row, height))
            self._top = max(0, min(self._top + rows, end))
            if rows > 0 and self._top == end == page.live_top(height):
                self.follow()

    def page_rows(self, direction: int) -> int:
        """Return how many of the pane's rows make a screenful, up or down."""
        page, height = self.page, self._size[1]
        if direction < 0 and page and self._top >= height:
            return min(-1, page.top_ending_at(self._top, height) - self._top)
        return direction * max(1, self.shown[-1].row - self._top if self.shown else 1)

    def point_at(self, x: int, y: int) -> Point | None:
        if not self.shown:
            return None
        row, piece = self.shown[max(0, min(y, len(self.shown) - 1))]
        return row, piece.column_at(x)

    def is_fold(self, point: Point | None) -> bool:
        return bool(point and self.page and point[0] in self.page.folds)

    def selected_text(self) -> str:
        page = self.page
        return page.text_between(*sorted(self.selection)) if page and self.selection else ""

    def _find_cursor(self, frame: Frame, width: int) -> tuple[int, int] | None:
        found = None
        for y, (row, piece) in enumerate(self.shown):
            if row == frame.cursor_y and piece.ranges and piece.ranges[0][0] <= frame.cursor_x:
                found = min(piece.x_of(frame.cursor_x), width - 1), y
        return found

    def _highlighted(self, line: Line, shown: Shown, width: int) -> Line:
        assert self.selection
        (top, left), (bottom, right) = sorted(self.selection)
        row, piece = shown
        if not top <= row <= bottom:
            return line
        start = piece.x_of(left) if row == top else 0
        end = piece.x_of(right + 1) if row == bottom else width
        return inverted(fitted(line, width), start, end) if start < end else line


def _folds(frame: Frame, harness: str) -> tuple[range, ...]:
    from backend.core.screen.operational import operational_runs

    rows = ESCAPE_SEQUENCE.sub("", "\n".join(frame.rows)).split("\n")
    return operational_runs(rows, frame.cursor_y, harness, frame.width)


def _with_cursor(line: Line, x: int) -> Line:
    marked = inverted(line, x, x + 1)
    if text_of(marked) != text_of(line):  # It stands on a wide character.
        marked = inverted(line, x, x + 2)
    return marked if text_width(text_of(marked)) == text_width(text_of(line)) else line
