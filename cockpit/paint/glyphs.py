"""Every glyph that we draw has an ASCII stand-in of the same width."""

SPINNER = "◐◓◑◒"

_STAND_INS = {
    "╭╮╰╯├┤┬┴": "+",
    "┏┓┗┛": "*",
    "╔╗╚╝║": "#",
    "─·–": "-",
    "━═": "=",
    "│┃▌▏": "|",
    "●•◆": "*",
    "○": "o",
    "◌": "?",
    "◇": "^",
    "✓": "v",
    "✗×": "x",
    "‖": "=",
    "…≈∼▃": "~",
    "▁": "_",
    "▂": "-",
    "⏎": "$",
    "→›▸↗»": ">",
    "←‹": "<",
    "↑▴": "^",
    "↓▾": "v",
    "◐": "|",
    "◓": "/",
    "◑": "-",
    "◒": "\\",
    "◷": "@",
    "✎": "+",
    "␣": "_",
}

TO_ASCII = str.maketrans(
    {glyph: stand_in for glyphs, stand_in in _STAND_INS.items() for glyph in glyphs}
    | {"⚓": "@ ", "⛵": "~>"}
)
