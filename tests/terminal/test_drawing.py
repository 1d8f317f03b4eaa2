"""Whatever a pane prints is drawn at the right width, whole, and as nothing but text."""

from hypothesis import given
from hypothesis import strategies as st

from backend.core.text import plain
from backend.tmux.capture import Frame
from cockpit.paint.ansi import parse_row, pen_after
from cockpit.paint.box import Border, boxed
from cockpit.paint.highlight import code_text, highlighted
from cockpit.paint.lines import BOLD, UNDERLINE, Pen, paragraphs, text_of, width_of
from cockpit.paint.markdown import markdown_lines
from cockpit.pane.viewport import Viewport
from cockpit.pane.wrapping import wrapped

PIECES = [
    "\x1b[",
    "\x1b]8;;",
    "\x07",
    "\x1b\\",
    "38;5;",
    "48;2;",
    "4:3",
    ";",
    "1",
    "m",
    "\x0e",
    "\t",
]
rows = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)
rows = rows.map(lambda row: row.replace("\n", ""))
words = st.lists(
    st.sampled_from(["a", "word", " ", "  ", "漢字", "é", "/a/long/path"]), max_size=60
)


@given(rows)
def test_no_row_leaves_anything_that_a_terminal_would_obey(row):
    line, pen = parse_row(row, Pen())
    assert plain(text_of(line)) == text_of(line) and "\t" not in text_of(line)
    assert pen == pen_after(row, Pen())


def test_colours_attributes_and_line_drawing_are_kept_and_links_are_dropped():
    row = "\x1b[1;4:3;38:2::1:2:3ma\x1b[22;24;39;104m\x0eqx\x0f\x1b]8;;http://x\x1b\\b\tc"
    line, pen = parse_row(row, Pen())
    assert line == (("a", Pen((1, 2, 3), None, BOLD | UNDERLINE)), ("─│", pen), ("b    c", pen))
    assert pen == Pen(None, 12)


@given(words.map("".join), st.integers(8, 60))
def test_wrapping_hides_no_word(text, width):
    for lines in (
        [piece.line for piece in wrapped(((text, Pen()),), width)],
        list(paragraphs(text, width)),
    ):
        assert all(width_of(line) <= width for line in lines)
        assert "".join(map(text_of, lines)).replace(" ", "") == text.replace(" ", "")


@given(st.lists(rows, min_size=1, max_size=12), st.integers(4, 40), st.integers(3, 12), st.data())
def test_a_frame_is_always_exactly_its_size(printed, width, height, data):
    view, cursor_y = Viewport(), data.draw(st.integers(0, len(printed) - 1))
    view.live = Frame(tuple(printed), 60, len(printed), data.draw(st.integers(0, 59)), cursor_y)
    view.calm, view.pan = True, data.draw(st.none() | st.integers(0, 30))
    lines = boxed(view.draw(width - 2, height - 2), Border(), width, height)
    assert [width_of(line) for line in lines] == [width] * height


@given(st.lists(rows, max_size=6), st.sampled_from(["a.py", "a.html", "Makefile", "unknown"]))
def test_highlighting_changes_no_character(code, path):
    assert list(map(text_of, highlighted(code, path=path))) == list(map(code_text, code))


def test_a_report_cannot_smuggle_an_escape_or_hide_text():
    text = "&#27;[2J <script>x</script> [see](http://example.com/a) \x1b]2;t\x07\n\n<!-- secret -->"
    shown = " ".join(map(text_of, markdown_lines(text, 100)))
    assert plain(shown) == shown
    assert all(part in shown for part in ("<script>x</script>", "example.com/a", "<!-- secret -->"))
