"""Whether an agent's last words, above its composer, ask its reader for something."""

import re
from collections.abc import Sequence

from backend.core.screen.composer_shapes import EDGES, INPUT_GLYPHS, REPLY_BULLETS, RESULT_GLYPHS
from backend.core.screen.ghost import without_styles
from backend.core.text import one_line

_MAX_ROWS = 40
_MAX_CHARS = 300
_CLOSING_PARAGRAPHS = 2

# What harnesses print between a reply and the composer: how long it took, and hints.
_FURNITURE = re.compile(
    r"[✻✽✶✳✢※*─] .*\d[smh]\b.*|\s*▣ .*|\W*Tip: .*|\? for shortcuts.*|\s{24,}\S.*|[\s─━▄▀]+"
)
_LIST_ITEM = re.compile(r"(?:[-*•]|\(?(?:\d{1,2}|[A-Da-d])[.):]|Option \w:?)\s")
_MAY_ASK = (
    *("?", "？", "please", "let me know", "tell me", "you", "captain's"),
    *("confirm", "pick", "choose", "say", "reply"),
)

# These are compiled on first use: that takes longer than reading a screen, and few need them.
_TOOL_CALL = r"[A-Z]\w*\(|(Ran|Edited|Explored|Called|Added|Updated Plan)\b"
_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|https?://\S*[^\s?]"
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)\s+(?!\()|(?<=[。？！])"
_QUESTION = r"[\w)\]'’ ][?？][*_)]*(\s*\(.*\)\.?)?$"
_ADDRESSED = (
    r"\b(you|your|captain|(shall|should|may|can|do) (i|we)|want me|which|ok(ay)? (to|if))\b"
)
_REQUEST = (
    r"\bplease (confirm|advise|choose|pick|decide|approve|clarify|provide|specify|tell|reply|share)"
    r"|\b(let me know|tell me) (which|whether|how you|what you|when|once|if (i|you want me) )"
    r"|\b(need|needs|await|awaiting|waiting (for|on)|until i have) (your|the captain's) "
    r"|\bi need you to\b|\byour call\b|\bsay the word\b|\b(hold|wait)\b.*\buntil you\b"
    r"|(^|^if [^,]*, )(confirm|pick|choose|say|reply) "
)
_WAITS = r"^if (so|not|yes|no)\b|\bi('ve| have|'ll| will) (paus|stop|wait|hold)"
# Words that a program shows, or questions that a document answers.
_REPORTED = r"\b(reads|shows|says|prints|covers|answers)\b[^:.?]{0,80}:(\s|$)"
_COURTESY = (
    r"\b(anything|something|what) else\b|\bhow (can|may) i (help|assist)|\bwhat can i (do|help)"
    r"|\bwhat (would you like|shall we|should we|do you want)( me)?( to)? (work on|build|tackle)"
    r"|\bwhat('s| is) next\b|\b(other|further|more) questions\b|\b(your|any) orders\b"
)
_COLOUR = r"\x1b\[[0-9;:]*m"
_FOREGROUND = r"38;(5;\d+|2;\d+;\d+;\d+)"
_BACKGROUND = r"\x1b\[(?:[0-9;]*;)?(48;[25];[0-9;]+|4[0-79]|10[0-7]|0?)m"


def read_question(rows: Sequence[str], composer_top: int) -> str:
    """Return the question that ends the last reply, or empty. ``rows`` keep their colours."""
    paragraphs = _last_reply(rows, composer_top)
    prose = [n for n, paragraph in enumerate(paragraphs) if not _LIST_ITEM.match(paragraph)]
    first = prose[-_CLOSING_PARAGRAPHS] if len(prose) >= _CLOSING_PARAGRAPHS else 0
    ending = " ".join(paragraphs[first:]).lower()
    if not any(sign in ending for sign in _MAY_ASK):
        return ""
    waits = bool(re.search(_WAITS, paragraphs[-1].lower()))
    for n in reversed(range(first, len(paragraphs))):
        lead = paragraphs[max((p for p in prose if p <= n), default=n)]
        if n not in prose and lead.endswith(":") and re.search(_REPORTED, lead):
            continue
        if question := _asked_in(paragraphs[n], not prose or n >= prose[-1], waits):
            return question[:_MAX_CHARS]
    return ""


def _asked_in(paragraph: str, closing: bool, waits: bool) -> str:
    """A question that more prose follows may be rhetorical, unless it addresses the reader."""
    sentences = [sentence for sentence in re.split(_SENTENCE_END, paragraph) if sentence]
    request = ""
    for place, sentence in enumerate(reversed(sentences)):
        own_words = re.sub(_QUOTED, "x", sentence).lower()
        if re.search(_COURTESY, own_words) or re.search(_REPORTED, own_words):
            continue
        meant = waits or (closing and not place) or re.search(_ADDRESSED, own_words)
        if meant and re.search(_QUESTION, own_words):
            return sentence
        if re.search(_REQUEST, own_words):
            request = request or sentence
    return request


def _last_reply(rows: Sequence[str], composer_top: int) -> list[str]:
    """Return its paragraphs; none if the last thing shown is an input or a tool's output."""
    painted = _painted(rows[:composer_top])
    lines: list[str] = []
    for y in reversed(range(max(0, composer_top - _MAX_ROWS), composer_top)):
        row = without_styles(rows[y]).rstrip()
        text = row.lstrip()
        if not lines and (not text or _FURNITURE.fullmatch(row)):
            continue
        starts_input = row[:2].lstrip().startswith(tuple(INPUT_GLYPHS + "$"))
        if text and (painted[y] or starts_input or text[0] in RESULT_GLYPHS + "┃"):
            # The rows that hang under an input or a tool's output are part of it.
            hanging = lines[::-1].index("") if "" in lines else len(lines)
            del lines[len(lines) - hanging :]
            if starts_input and not painted[y] and all(not line[:2].strip() for line in lines):
                return []
            break
        if row.startswith(tuple(REPLY_BULLETS)):
            lines.append("" if re.match(_TOOL_CALL, row[2:]) and len(lines) > 1 else row[1:])
            break
        lines.append("" if text[:1] in EDGES else row)
    return _paragraphs(lines[::-1])


def _paragraphs(lines: Sequence[str]) -> list[str]:
    paragraphs = [""]
    for line in map(one_line, lines):
        if not line or _LIST_ITEM.match(line):
            paragraphs.append("")
        paragraphs[-1] += f" {line}"
    return [text.strip() for text in paragraphs if text.strip()]


def _painted(rows: Sequence[str]) -> list[bool]:
    """Return whether each row starts on a background, as Pi's inputs and tool output do."""
    found, painted = [], False

    def after(part: str) -> bool:
        codes = re.findall(_BACKGROUND, re.sub(_FOREGROUND, "39", part))
        return codes[-1] not in ("", "0", "49") if codes else painted

    for row in rows:
        styled = "\x1b" in row
        if styled and (opening := re.match(f"(?:{_COLOUR})+", row)):
            painted = after(opening[0])
        found.append(painted)
        painted = after(row) if styled else painted
    return found
