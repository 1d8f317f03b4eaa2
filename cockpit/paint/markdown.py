"""Reports and briefs, laid out by Rich and recoloured with the theme's roles."""

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.segment import Segment
from rich.style import Style
from rich.theme import Theme

from backend.core.text import plain
from cockpit.paint.highlight import highlighted
from cockpit.paint.lines import BOLD, ITALIC, STRIKE, UNDERLINE, Line, Pen, cut, width_of

_ROLES = {
    "accent": ("h1", "h2", "item.bullet", "item.number", "link", "link_url", "table.header"),
    "text": ("h3", "h4", "h5", "h6", "list"),
    "attention": ("code",),
    "muted": ("block_quote", "hr", "table.border"),
}
_FLAGS = {"bold": BOLD, "italic": ITALIC, "strike": STRIKE, "underline": UNDERLINE}


def _style(role: str, *, bold: bool = False) -> Style:
    return Style(meta={"role": role}, bold=bold or None)


_THEME = Theme(
    {
        f"markdown.{name}": _style(role, bold=name[-1].isdigit())
        for role, names in _ROLES.items()
        for name in names
    }
)


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(1, options.max_width - 2)
        for line in highlighted(self.text.plain.rstrip().split("\n"), language=self.lexer_name):
            for left in range(0, max(1, width_of(line)), room):
                yield Segment("│ ", _style("border"))
                yield from (Segment(t, _style(str(p.fg))) for t, p in cut(line, left, left + room))
                yield Segment.line()


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Document(Markdown):
    elements = Markdown.elements | {"fence": _Code, "code_block": _Code, "heading_open": _Heading}


def markdown_lines(text: str, width: int) -> list[Line]:
    document = _Document("", hyperlinks=False)
    # Rich's own parser drops whatever looks like HTML, such as List<T>.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
    document.parsed = parser.parse(plain(text))
    rows = Console(width=width, theme=_THEME).render_lines(document, pad=False)
    return [tuple((plain(part.text), _pen(part.style)) for part in row) for row in rows]


def _pen(style: Style | None) -> Pen:
    if style is None:
        return Pen("text")
    flags = sum(flag for name, flag in _FLAGS.items() if getattr(style, name))
    return Pen(style.meta.get("role", "text"), None, flags)
