"""The lines around a search hit, however large the file that holds it."""

from collections.abc import Iterator
from itertools import islice

from backend.core.errors import PaneGone
from backend.core.files import open_regular
from backend.fleet.search import Hit
from backend.fleet.snapshot import Snapshot
from backend.tmux.capture import history_text
from backend.tmux.runner import Tmux

_LINES_EACH_WAY = 1000
_MAX_LINE_BYTES = 8 << 10


def lines_around(snapshot: Snapshot, tmux: Tmux, hit: Hit) -> Iterator[tuple[int, str]]:
    """Yield each line with its number."""
    numbered = enumerate(_lines(snapshot, tmux, hit), 1)
    for number, line in islice(
        numbered, max(0, hit.line - _LINES_EACH_WAY), hit.line + _LINES_EACH_WAY
    ):
        yield number, line[:_MAX_LINE_BYTES].decode("utf-8-sig", "replace").rstrip()


def _lines(snapshot: Snapshot, tmux: Tmux, hit: Hit) -> Iterator[bytes]:
    home, endpoint = snapshot.home, snapshot.endpoint(hit.task)
    if hit.source == "pane":
        if not (endpoint and endpoint.pane):
            raise PaneGone(f"the pane of {hit.task} has closed")
        yield from history_text(tmux, endpoint.pane).encode().split(b"\n")
        return
    documents = {"report": home.report(hit.task), "brief": home.brief(hit.task)}
    path = documents.get(hit.source) or home.task_file(hit.task, "status")
    if file := open_regular(path, follow_links=hit.source in documents):
        with file:
            yield from file
