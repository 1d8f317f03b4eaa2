"""Source code in the theme's roles."""

from collections.abc import Sequence
from functools import cache, lru_cache
from os.path import basename

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.util import ClassNotFound

from backend.core.text import plain
from cockpit.paint.lines import Line, Span, span

_LONGEST_LINE = 1000
"""Some lexers take quadratic time, so text with a longer line is left plain."""
_ROLES = {
    token.Comment: "muted",
    token.Keyword: "marked",
    token.Operator.Word: "marked",
    token.String: "success",
    token.Number: "attention",
    token.Name.Function: "accent",
    token.Name.Class: "accent",
    token.Name.Tag: "accent",
    token.Name.Decorator: "attention",
    token.Name.Builtin: "working",
    token.Name.Attribute: "working",
    token.Generic.Heading: "accent",
    token.Generic.Subheading: "accent",
}


def code_text(row: str) -> str:
    return plain(row).expandtabs(4)


def highlighted(rows: Sequence[str], *, path: str = "", language: str = "") -> list[Line]:
    """Return one line for each row."""
    rows = [code_text(row) for row in rows]
    lexer = _lexer(basename(path), language.lower())
    if lexer is None or any(len(row) > _LONGEST_LINE for row in rows):
        return [(span(row),) for row in rows]
    lines: list[list[Span]] = [[]]
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join(rows) + "\n"):
        for n, part in enumerate(text.split("\n")):
            if n:
                lines.append([])
            if part:
                lines[-1].append(span(part, _role(kind)))
    if ["".join(text for text, _ in line) for line in lines[: len(rows)]] != rows:
        return [(span(row),) for row in rows]  # Colour is never worth a changed character.
    return [tuple(line) for line in lines[: len(rows)]]


@lru_cache(maxsize=256)
def _lexer(name: str, language: str) -> Lexer | None:
    try:
        found = find_lexer_class_for_filename(name) if name else find_lexer_class_by_name(language)
    except ClassNotFound:
        return None
    return found() if found else None


@cache
def _role(kind: token._TokenType) -> str:
    return _ROLES.get(kind) or (_role(kind.parent) if kind.parent else "text")
