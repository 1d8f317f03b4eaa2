"""Letting the captain say which pane is the first mate."""

from backend.core.harnesses import harness_running
from backend.fleet.first_mate import pick_first_mate
from backend.fleet.snapshot import FIRST_MATE
from backend.tmux.panes import Pane, list_panes, own_pane_id
from cockpit.background import in_background, off_loop
from cockpit.deck import Deck
from cockpit.paint.lines import BOLD, quoted, span
from cockpit.panels import fleet
from cockpit.screens.picker import Choice, Picker


async def pick(deck: Deck) -> None:
    snapshot, source, tmux = deck.snapshot, deck.source, deck.options.tmux
    assert snapshot and source
    if snapshot.first_mate.endpoint.pane and not snapshot.first_mate.picked:
        deck.warn(f"The session lock says that the first mate is in {snapshot.first_mate.target}.")
        return
    # A worker's pane is never offered: mistaking one for the first mate is the worst mistake.
    workers = {task.meta.target for task in snapshot.tasks.values()}

    def keep(pane: Pane | None) -> None:
        if pane:
            deck.selection.choose(fleet.PANEL, FIRST_MATE)
            in_background(
                deck,
                lambda: pick_first_mate(source.home, pane),
                lambda _: source.follower.survey_now(),
            )

    panes = await off_loop(lambda: list_panes(tmux))
    free = [p for p in panes if p.target not in workers and p.ref.id != own_pane_id(tmux)]
    free.sort(key=lambda pane: harness_running(pane.command) is None)
    if not free:
        deck.direct.swallow("Every pane on this tmux server is a worker's, or the cockpit's own.")
        return
    choices = list(map(_choice, free))
    await deck.app.push_screen(Picker("Which pane is the first mate?", choices), keep)


def _choice(pane: Pane) -> Choice[Pane]:
    left = (quoted(pane.target, "text", BOLD), span("  "), quoted(pane.command, "muted"))
    return Choice(pane, pane.target, left, (span(f"{pane.ref.id} ", "muted"),), pane.command)
