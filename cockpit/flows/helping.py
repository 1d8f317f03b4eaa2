"""Help and the palette: two views of the action table."""

from collections.abc import Iterator

from cockpit.actions import ACTIONS, GROUPS, Action
from cockpit.deck import Deck
from cockpit.dispatch import take
from cockpit.paint.lines import BOLD, Line, paragraphs, span
from cockpit.screens.pager import Pager
from cockpit.screens.picker import Choice, Picker
from cockpit.wording import CONDITIONS

_KEY_COLUMNS = 20
_TYPING = (
    "While you type directly, every key but {leave} goes to the pane. shift+enter starts a new "
    "line; on a terminal that cannot tell it from enter, use ctrl+j. Hold shift to select text in "
    "a program that uses the mouse."
)


async def show_help(deck: Deck) -> None:
    keymap = deck.options.keymap

    def lines(width: int) -> Iterator[Line]:
        yield from paragraphs(_TYPING.format(leave=keymap.shown("stop_typing")), width, "muted")
        for title, actions in GROUPS.items():
            yield from ((), (span(title, "text", BOLD),))
            for action in actions:
                keys = keymap.shown(action.id, 2)
                label = span(
                    f"  {keys or 'palette':{_KEY_COLUMNS - 2}}", "accent" if keys else "muted"
                )
                for line in paragraphs(action.help, width - _KEY_COLUMNS):
                    yield (label, *line)
                    label = span(" " * _KEY_COLUMNS)
        yield from ((), (span("States", "text", BOLD),))
        marks = [span(f"  {glyph} {word:10}", role) for glyph, word, role in CONDITIONS.values()]
        yield from (tuple(marks[n : n + 4]) for n in range(0, len(marks), 4))

    await deck.app.push_screen(Pager("Keys", lines, width=92))


async def palette(deck: Deck) -> None:
    situation = deck.situation

    def choice(action: Action) -> Choice[Action]:
        reason = action.unavailable(situation)
        left = (
            span(f"{action.label}  ", "muted" if reason else "text", BOLD),
            *next(paragraphs(reason or action.help, 200, "muted")),
        )
        keys = (span(f"{deck.options.keymap.shown(action.id)} ", "accent"),)
        return Choice(action, action.label, left, keys, action.help)

    async def picked(action: Action | None) -> None:
        if action and deck.situation.agent == situation.agent:
            await take(deck, action)

    # What can be done now comes first; moving about is little use from here.
    moves = (*GROUPS["Move"], *GROUPS["Pane"])
    actions = sorted(ACTIONS.values(), key=lambda a: (bool(a.unavailable(situation)), a in moves))
    choices = [choice(a) for a in actions if a.id not in ("palette", "stop_typing")]
    await deck.app.push_screen(Picker("Actions", choices), picked)
