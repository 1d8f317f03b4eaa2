"""One row of the backlog: its id, its title and the tags around them."""

import re
from itertools import islice
from typing import NamedTuple

MAX_ROW_CHARS = 16_000
_MAX_TAGS = 100

_ROW = re.compile(r"[-*+]\s+(?:\[[ xX]\]\s+(\S+)|\*\*([^*]+)\*\*)\s+[-–—]\s+(.*)")
_OPENER = r"(?:(?:repo|kind|priority|hold(?:-kind|-until)?):|(?:since|merged|reported|done)\s)"
_TAG = re.compile(rf"[(,]\s*({_OPENER})\s*(?=([^,)]{{0,500}}))", re.IGNORECASE)
_TAG_GROUP = re.compile(rf"\(\s*{_OPENER}", re.IGNORECASE)
# A reason is prose: it runs past commas and one level of brackets, to its own ")" or a next tag.
_REASON = re.compile(r"(?:(?!,\s*[a-z-]+:\s|,\s*since \d{4}-)[^()]|\([^()]*\))*")
_BLOCKER = re.compile(r"blocked-by:\s*([^\s)]+)(?:\s+[-–—]\s+(.*))?", re.IGNORECASE)
_BLOCKER_ID = re.compile(r"blocked-by:\s*([^\s)]+)", re.IGNORECASE)
_BRACKET = re.compile(r"[()]")
_URL = re.compile(r"<?(https?://[^\s)\"<>]+)>?")
_REPORT = re.compile(r"data/[^\s)]{1,500}/report\.md")
ENCODED_REASON = "fm-hold-v1:"


class Row(NamedTuple):
    state: str
    """``in_flight``, ``queued`` or ``done``."""
    raw: str
    line: int = 0
    """Where it stands in the file, from 0."""
    id: str = ""
    """Empty for a line of free text."""
    title: str = ""
    repo: str = ""
    kind: str = ""
    priority: str = ""
    since: str = ""
    hold_reason: str = ""
    hold_kind: str = ""
    hold_until: str = ""
    completion: tuple[str, str] | None = None
    blocked_by_ids: tuple[str, ...] = ()
    blocked_reason: str = ""
    pr_url: str = ""
    report_path: str = ""
    local_note: str = ""
    body_lines: tuple[str, ...] = ()
    unresolved_blocker_ids: tuple[str, ...] = ()
    captain_actionable: bool = False


def parse_row(text: str, state: str, line: int = 0) -> Row:
    match = _ROW.match(" ".join(text[:MAX_ROW_CHARS].split()))
    if not match:
        return Row(state, text, line)
    rest, tags, reason_end = match[3], {}, 0
    for tag in islice(_TAG.finditer(rest), _MAX_TAGS):
        name = tag[1].lower().rstrip(": ")
        if tag.start() < reason_end:
            continue
        if name == "hold" and (reason := _REASON.match(rest, tag.end())):
            tags[name], reason_end = _decoded(reason[0].strip()), reason.end()
        else:
            tags[name] = tag[2].strip()
    ended = next((verb for verb in ("merged", "reported", "done") if tags.get(verb)), None)
    reasons = (blocker[2] for blocker in _BLOCKER.finditer(rest) if blocker[2])
    return Row(
        state,
        text,
        line,
        id=(match[1] or match[2]).strip(),
        title=_tidy(_BLOCKER.sub("", _URL.sub("", rest))),
        repo=tags.get("repo", ""),
        kind=tags.get("kind", "").lower(),
        priority=tags.get("priority", ""),
        since=tags.get("since", ""),
        hold_reason=tags.get("hold", ""),
        hold_kind=tags.get("hold-kind", "").lower(),
        hold_until=tags.get("hold-until", ""),
        completion=(ended, tags[ended]) if ended else None,
        blocked_by_ids=tuple(dict.fromkeys(_BLOCKER_ID.findall(rest))),
        blocked_reason=_tidy(next(reasons, "")),
        pr_url=next((url for url in _URL.findall(rest) if re.search(r"/pull/\d", url)), ""),
        report_path=(_REPORT.findall(rest) or [""])[-1],
        local_note="local main" if _without_tags(rest).endswith("local main") else "",
    )


def _without_tags(text: str) -> str:
    """Drop each trailing bracket that opens with a tag."""
    text, depth = text.rstrip(), 0
    for bracket in [*_BRACKET.finditer(text)][: -2 * _MAX_TAGS - 1 : -1]:
        if not text.endswith(")"):
            break
        depth += 1 if bracket[0] == ")" else -1
        if depth == 0:
            if not _TAG_GROUP.match(text, bracket.start()):
                break
            text = text[: bracket.start()].rstrip()
    return text


def _tidy(text: str) -> str:
    words = _without_tags(text).split()
    if words and _REPORT.fullmatch(words[-1]):
        words.pop()
    return " ".join(words).removesuffix(" -").removesuffix(" local main").removesuffix(" -")


def _decoded(reason: str) -> str:
    if not reason.startswith(ENCODED_REASON):
        return reason
    import base64

    try:
        return base64.b64decode(reason.removeprefix(ENCODED_REASON), validate=True).decode()
    except ValueError:
        return reason
