"""Telling a question about the records from a request, and wording its answer.

A question is answered only if every word of it is known here. Anything else goes to the first
mate, so a request is never swallowed by an answer that ignores half of it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from backend.core.text import counted

_TOPICS = {
    "pulls": r"pr|prs|(?:pull|poll|pool|full) requests?|ready (?:for review|to merge)",
    "needs": r"needs?|waiting (?:on|for) me|attention|questions?|decisions?|blocked|stuck|failed",
    "queued": r"queued?|cued?|backlog|next",
    "notes": r"notes|inbox",
    "working": r"working|running|in flight|in progress|busy|tasks?|workers?|agents?|crewmates?",
    "status": r"status|update|summary|report|going|happening|fleet|crew|doing|things|new",
}
_FILLER = re.compile(
    r"\b(?:what|whats|how|hows|many|much|who|whos|which|is|are|there|any|anything|anyone|anybody"
    r"|everyone|everything|do|does|did|has|have|got|i|we|me|my|our|you|the|a|an|of|on|in|for|up"
    r"|with|at|it|that|and|all|now|right|currently|current|today|moment|still|open|waiting|pending"
    r"|left|ready|work|quick|latest|give|tell|can|could|please|hey|hi|ok|okay|so|first ?mate)\b"
)
_OPENING = re.compile(
    r"(?:(?:hey|hi|ok|okay|so|please|first ?mate) )*"
    r"(?:whats?|hows?|whos?|which|is|are|any(?:thing|one|body)?|(?:do|have) (?:i|we)"
    r"|(?:does|did|has) any\w*|(?:(?:can|could) you )?(?:give|tell) me"
    r"|(?:fleet )?status(?: report| update)?(?: please)?$)\b"
)
# Known words that can also give an order: "what is queued, and do all of it".
_ORDER = re.compile(
    r"\b(?:do (?!i\b|we\b)|(?:update|queue|cue|report|open|work on) "
    r"(?:the|all|it|that|my|our|a|everything|everyone)\b)"
)
_MAX_TITLE_CHARS = 100


def topics_of(heard: str) -> tuple[str, ...]:
    """Return what a question asks about; none if it is not a question that the records answer."""
    words = " ".join(re.findall(r"\w+", re.sub(r"['’.]", "", heard.casefold())))
    if not _OPENING.match(words) or _ORDER.search(words):
        return ()
    found = []
    for topic, pattern in _TOPICS.items():
        words, hits = re.subn(rf"\b(?:{pattern})\b", "", words)
        found += [topic] * bool(hits)
    if _FILLER.sub("", words).strip():
        return ()
    # "Which tasks need me" is about needs: the two general topics yield to any other.
    return tuple(topic for topic in found if topic not in ("working", "status")) or tuple(found[:1])


def answer_to(topics: tuple[str, ...], report: Mapping[str, Any]) -> tuple[str, tuple[str, ...]]:
    """Return the words to say, and the links to show."""
    if topics == ("status",):
        topics = ("needs", "working", "queued", "pulls")
    sentences = [sentence for topic in topics for sentence in _sentences(topic, report)]
    if report.get("withheld_as_confidential") and {"needs", "working", "pulls"} & set(topics):
        sentences.append(f"{_are(report['withheld_as_confidential'], 'item')} confidential")
    if report["unreadable"]:
        sentences.append("Some records cannot be read, so there may be more")
    if report["watcher_down"]:
        sentences.append("The watcher is down")
    pulls = report.get("pull_request_detail", ()) if "pulls" in topics else ()
    return " ".join(f"{sentence}." for sentence in sentences), tuple(pull["url"] for pull in pulls)


def _sentences(topic: str, report: Mapping[str, Any]) -> Iterator[str]:
    if topic == "needs":
        count = report["awaiting_captain"]
        yield (
            f"{counted(count, 'thing needs', 'things need')} you" if count else "Nothing needs you"
        )
        yield from _titles(report, "awaiting_captain")
    elif topic == "working":
        yield f"{_are(report['in_flight'], 'task')} in flight"
        if states := report["worker_states"]:
            yield f"Workers: {', '.join(f'{n} {_spoken(word)}' for word, n in states.items())}"
        yield from _titles(report, "in_flight")
    elif topic == "pulls":
        yield f"{_are(report['open_pull_requests'], 'pull request')} open"
        yield from _titles(report, "pull_request")
    elif topic == "queued":
        yield f"{_are(report['queued'], 'task')} queued"
    else:
        yield f"{_are(report['captain_notes_waiting'], 'note')} waiting"


def _titles(report: Mapping[str, Any], name: str) -> Iterator[str]:
    for item in report.get(f"{name}_detail", ()):
        number = re.search(r"/(\d+)/?$", item.get("url", ""))
        title = item["title"][:_MAX_TITLE_CHARS].rstrip(".")
        yield f"Number {number[1]}, {title}" if number else title[:1].upper() + title[1:]
    if more := report.get(f"{name}_detail_not_listed"):
        yield f"And {more} more"


def _spoken(state: str) -> str:
    return {"decision": "with a question", "gate": "at a gate"}.get(state, state)


def _are(count: int, noun: str) -> str:
    return counted(count, f"{noun} is", f"{noun}s are") if count else f"No {noun}s are"
