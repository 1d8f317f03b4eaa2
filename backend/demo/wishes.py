"""What the scripted first mate makes of the captain's plain words."""

import re
from typing import NamedTuple


class Wish(NamedTuple):
    kind: str
    """project, ship, scout, steer, promote, land, cleanup or status"""
    text: str
    name: str = ""
    source: str = ""
    mode: str = ""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_QUOTED = r"\"[^\"]*\"|“[^”]*”|`[^`]*`|(?<!\w)'[^']*'(?!\w)"
_WORK = "write|add|build|make|create|fix|implement|change|update|remove|start|open|ship|put"
_WORDY = ("ship", "scout", "steer", "promote")
_NEXT = r"land|merge|clean|tidy|tear|don'?t|do not|wait|hold|have|get"
_BREAK = _pattern(
    rf"({_QUOTED})|(?<=[.!?;])\s+|\n+|,?\s+(?:and\s+)?then\s+"
    rf"|(?:,?\s+(?:and|but)|,)\s+(?=(?:{_NEXT})\b)"
)
_SOURCE = _pattern(r"(?<!\S)[\"'`]?((?:[a-z]+://|git@|~?/|\.\.?/)[^\s\"'`]*[^\s\"'`,.;!])")
_REGISTER = _pattern(r"\b(register|clone|add\b.*\b(project|repo\w*|as))\b")
_NAMED = _pattern(r"\b(?:called|named|call it|name it)\s+[\"'`]?(\w(?:[\w.-]*\w)?)")
_AS = _pattern(r"\bas\s+(?!an?\b|local\b|direct\b)(?:project\s+)?[\"'`]?(\w(?:[\w.-]*\w)?)")
_RESERVED = _pattern(
    r"\b(don'?t|do not|not|never|nothing|no|without|before|wait|hold off|ask me)\b"
    r".*\b(land|merg|clean)"
    r"|\b(land|merg).*\b(until|unless|only|(when|once|after) I\b|my (go|word|say))"
)
_CLEANUP = _pattern(
    r"(?<!n't )(?<!not )\b(clean(\s+\S+){0,3}\s*up|tear(\s+\S+){0,3}\s*down|tidy)\b"
)
_PASSED_ON = _pattern(r"\bpass (that|this|it) on\b")
_THEN = _pattern(r"^(and |then )+")
_KINDS = (
    ("steer", _pattern(r"^\W*(please |also |now )*(tell|steer|remind|answer|pass)\b(?! me\b)")),
    ("promote", _pattern(r"\bpromote\b|\b(same (worker|scout|crewmate)|have (it|the scout))\b")),
    ("cleanup", _CLEANUP),
    ("", _RESERVED),
    ("land", _pattern(r"\b(land|merge|ship it)\b(?![\w-])")),
    ("steer", _pattern(r"\b(tell|ask|remind|pass .* to) the (worker|crewmate|scout)\b")),
    ("status", _pattern(r"\b(status|carry on|progress)\W*$|^\W*(how|what)\b|\bcarry on\b")),
    ("scout", _pattern(r"\b(investigate|look into|find out|report|scout|research|audit)\b")),
    ("ship", _pattern(rf"\b({_WORK})\b")),
)


def wishes_in(text: str) -> list[Wish]:
    wishes: list[Wish] = []
    for clause in _clauses(text):
        last = wishes[-1] if wishes else Wish("", "")
        unquoted = re.sub(_QUOTED, "", clause)
        kind = next((kind for kind, words in _KINDS if words.search(unquoted)), "more")
        source = _SOURCE.search(clause)
        if source and _REGISTER.search(clause):
            wishes.append(_project(clause, source[1]))
        elif kind == "steer" and _PASSED_ON.search(clause):
            wishes.append(Wish(kind, text.replace(clause, "").strip() or clause))
        elif kind in ("more", "ship", last.kind) and last.kind in _WORDY:
            wishes[-1] = last._replace(text=f"{last.text} {clause}")
        elif kind not in ("", "more"):
            wishes.append(Wish(kind, clause))
    if any(wish.kind == "promote" for wish in wishes):  # The work that is named is the scout's.
        others = [wish for wish in wishes if wish.kind not in ("ship", "scout", "promote")]
        work = " ".join(wish.text for wish in wishes if wish not in others)
        return [Wish("promote", work), *others]
    return wishes


def task_name(request: str) -> str:
    """Return an id made of a request's first telling words."""
    dull = f"{_WORK}|a|an|the|to|in|of|for|that|it|its|me|my|our|please|have|get|worker|crewmate"
    dull += "|scout|small|new|and|on|into|look|find|out|why|how|investigate|now|also|is|are|with"
    words = re.findall(r"[a-z0-9]+", request.lower())
    return "-".join([w[:20] for w in words if not re.fullmatch(dull, w)][:2]) or "task"


def _clauses(text: str) -> list[str]:
    pieces, start = [], 0
    for found in _BREAK.finditer(text):
        if not found[1]:  # Nothing inside quotes ends a clause.
            pieces.append(text[start : found.start()])
            start = found.end()
    return [_THEN.sub("", piece.strip()) for piece in (*pieces, text[start:]) if piece.strip()]


def _project(clause: str, source: str) -> Wish:
    rest = clause.replace(source, "")
    named = _NAMED.search(rest) or _AS.search(rest)
    name = named[1] if named else source.rstrip("/").rpartition("/")[2].removesuffix(".git")
    by_request = re.search(r"(?i)\b(pr|prs|pull requests?)\b", rest)
    return Wish("project", clause, name, source, "direct-PR" if by_request else "local-only")
