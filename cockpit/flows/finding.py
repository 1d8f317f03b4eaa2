"""Finding an agent or a line, and going there."""

from collections.abc import Iterator
from functools import partial

from backend.fleet.condition import condition_of
from backend.fleet.excerpt import lines_around
from backend.fleet.search import Hit, search_fleet
from backend.fleet.snapshot import FIRST_MATE, Snapshot, Task
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, Line, paragraphs, quoted, span
from cockpit.panels import fleet
from cockpit.screens.finder import Finder, Found
from cockpit.screens.pager import Pager
from cockpit.screens.picker import Choice
from cockpit.wording import CONDITIONS, latest_note


async def find(deck: Deck) -> None:
    snapshot, lead = deck.snapshot, deck.situation.lead_name
    assert snapshot
    titles = {row.id: row.title for row in snapshot.backlog}
    agents: list[Choice[Found]] = [Choice(FIRST_MATE, lead, (quoted(lead, "text", BOLD),))]
    agents += [_choice(task, titles.get(task.id, "")) for task in snapshot.tasks.values()]
    finder = Finder(agents, partial(search_fleet, snapshot, deck.options.tmux))

    def go(found: Found | None) -> None:
        if found is not None:
            deck.selection.choose(fleet.PANEL, found.task if isinstance(found, Hit) else found)
            deck.show()
        if isinstance(found, Hit) and found.line:
            deck.app.push_screen(_reader(deck, snapshot, found, finder.typed.strip()))

    await deck.app.push_screen(finder, go)


def _choice(task: Task, title: str) -> Choice[Found]:
    glyph, word, role = CONDITIONS[condition_of(task).word]
    left = (quoted(task.id, "text", BOLD), span("  "), quoted(title or latest_note(task), "muted"))
    return Choice(task.id, task.id, left, (span(f" {glyph} {word} ", role),), title)


def _reader(deck: Deck, snapshot: Snapshot, hit: Hit, query: str) -> Pager:
    def lines(width: int) -> Iterator[Line]:
        count = 0
        for number, text in lines_around(snapshot, deck.options.tmux, hit):
            if number == hit.line:
                pager.top = count
            for n, line in enumerate(paragraphs(text, width - 8)):
                count += 1
                yield (span(f"{'' if n else number:>7} ", "muted"), *line)

    pager = Pager(f"{hit.task}: {hit.source}", lines, slow=True)
    pager.sought = query
    return pager
