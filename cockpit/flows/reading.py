"""Reading a task's work: its diff, report, brief and pull request."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.files import read_text
from backend.fleet.snapshot import Request, Task
from cockpit.background import in_background
from cockpit.deck import Deck
from cockpit.paint.lines import Line, paragraphs
from cockpit.screens.pager import Pager, text_pager
from cockpit.terminal.desktop import has_desktop, open_link

_OPENING_CHARS = 6000
_MAX_MARKDOWN_CHARS = 300_000
"""A longer document takes seconds to lay out, so it is shown as it was written."""


async def diff(deck: Deck) -> None:
    from backend.fleet.diff import Diff, task_diff
    from cockpit.screens.diff import DiffScreen

    task = _task(deck)

    def read() -> Diff:
        from backend.send.progress import head_commit

        deck.heads_seen[task.id] = head_commit(task)
        return task_diff(task.meta)

    await deck.app.push_screen(DiffScreen(task.id, read))


async def report(deck: Deck) -> None:
    snapshot, request = deck.snapshot, deck.situation.value
    assert snapshot
    if not isinstance(request, Request):
        name = _task(deck).id
        await deck.app.push_screen(document(f"Report of {name}", snapshot.home.report(name)))
        return
    from backend.send.progress import reply_document
    from cockpit.panels.replies import reply_text

    title = f"Reply from {request.record.task_id}"
    if path := reply_document(snapshot, request):
        await deck.app.push_screen(document(f"{title}: {path.name}", path))
    else:
        await deck.app.push_screen(text_pager(title, reply_text(request) or "No reply yet."))


async def brief(deck: Deck) -> None:
    assert deck.snapshot
    name = _task(deck).id
    await deck.app.push_screen(document(f"Brief of {name}", deck.snapshot.home.brief(name)))


def document(title: str, path: Path) -> Pager:
    def lines(width: int) -> Iterable[Line]:
        from cockpit.paint.markdown import markdown_lines

        text = read_text(path)
        if text is None:
            return paragraphs(f"There is none yet. It would be {path}", width, "muted")
        pager.text = text
        render: Callable[[str, int], Iterable[Line]] = markdown_lines
        render = render if len(text) <= _MAX_MARKDOWN_CHARS else paragraphs
        if len(text) > 2 * _OPENING_CHARS:  # Something to read while the rest is laid out.
            pager.call_later(pager.take_lines, width, list(render(text[:_OPENING_CHARS], width)))
        return render(text, width)

    pager = Pager(title, lines, width=104, slow=True)
    return pager


def pull_request(deck: Deck) -> None:
    url = _task(deck).pr_url
    if not re.fullmatch(r"https?://[!-~]+", url):
        raise CockpitError(f"its pull request is not a web address: {url}")
    deck.copy(url, url)
    if has_desktop():
        in_background(deck, lambda: open_link(url))


def _task(deck: Deck) -> Task:
    task = deck.situation.task
    assert task
    return task
