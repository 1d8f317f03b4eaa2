"""Typing a message into an agent's composer: look first, type once, verify the submit."""

import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from backend.core.errors import CockpitError, PaneGone, TmuxError, TmuxTimeout
from backend.core.files import explained
from backend.core.harnesses import harness_named
from backend.core.screen.composer import RULED_HARNESSES, Composer, read_composer
from backend.core.screen.composer_shapes import is_rule
from backend.core.screen.dialog import read_dialog
from backend.core.screen.footer import shows_busy
from backend.core.screen.ghost import without_styles
from backend.core.settings import state_dir
from backend.core.text import one_line
from backend.fleet.endpoints import Panes
from backend.send.marker import MAX_MESSAGE_BYTES, is_command, why_not_text, with_newlines
from backend.send.receipt import DELIVERED, NOT_SENT, UNCONFIRMED, Receipt
from backend.send.turns import turn
from backend.tmux.capture import capture
from backend.tmux.input import NamedKey, paste, send_keys
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux


class Patience(NamedTuple):
    """In seconds. Only the first three are always spent; the rest end on evidence."""

    settle: float = 0.05
    """Some harnesses take an Enter straight after a paste for part of it."""
    popup: float = 1.2
    blind: float = 0.3
    show: float = 3.0
    show_per_mb: float = 30.0
    enters: tuple[float, ...] = (3.0, 1.0, 1.0)
    """After each Enter. The first is long: an agent that is only slow must not get a second."""
    blind_verify: float = 1.2


PATIENCE = Patience()
COMMON_FOOTERS = ("codex", "opencode", "pi", "grok", "cursor")
"""Harnesses whose busy lines count in any pane, as a record may name the wrong one."""

_TURN_SECONDS = 60
_ROOM_FOR_THE_MARK = 64
_POLL_SECONDS = 0.01
_STEADY_SECONDS = 1
_SHELL_PROMPT = re.compile(r"(?:^|\S ?)[$#%]$")
_NOT_AGENTS = re.compile(r"n?vim?(\..*)?|nano|emacs.*|less|more|man|h?top|sleep|git|make|sudo")


class _Look(NamedTuple):
    composer: Composer
    dialog: str
    busy: bool
    cursor_row: str
    ruled: bool


class _Agent(NamedTuple):
    tmux: Tmux
    pane: PaneRef
    harness: str

    def look(self) -> _Look:
        frame = capture(self.tmux, self.pane)
        rows, y = frame.rows, frame.cursor_y
        composer = read_composer(rows, y, self.harness)
        # Words in a draft prove nothing, even if they are a busy line's.
        around = [row for index, row in enumerate(rows) if index not in composer.rows]
        return _Look(
            composer,
            read_dialog(rows, y, self.harness),
            shows_busy(around, map(harness_named, (self.harness, *COMMON_FOOTERS))),
            one_line(rows[y]),
            any(is_rule(without_styles(row)) for row in rows),
        )

    def watch(self, seconds: float, wanted: Callable[[_Look], object]) -> _Look:
        """Look until ``wanted`` holds twice with one draft: a screen may be half-drawn."""
        started, held = time.monotonic(), None
        while True:
            look, waited = self.look(), time.monotonic() - started
            holds = bool(wanted(look))
            limit = seconds + _STEADY_SECONDS if holds else seconds
            if (holds and held == look.composer.draft) or waited > limit:
                return look
            held = look.composer.draft if holds else None
            time.sleep(_POLL_SECONDS if holds else min(0.1, max(_POLL_SECONDS, waited / 10)))


def pane_turn(pane: PaneRef) -> AbstractContextManager[None]:
    """Keep every other sender out of a pane."""
    lock = state_dir() / "locks" / f"pane-{pane.id[1:]}"
    return turn(lock, _TURN_SECONDS, "another message is still being typed there")


def type_message(
    tmux: Tmux,
    pane_ref: PaneRef,
    harness_name: str,
    wire_text: str,
    *,
    command: bool = False,
    before_typing: Callable[[], object] = lambda: None,
) -> Receipt:
    """Deliver ``wire_text`` as one turn, never over a draft, a dialog or a shell.

    ``command`` says that it was a command before it was marked. ``before_typing`` runs once
    the pane is known to be ready; if it raises, nothing is typed.
    """
    text = with_newlines(wire_text)
    if reason := why_not_text(text, MAX_MESSAGE_BYTES + _ROOM_FOR_THE_MARK):
        return Receipt(NOT_SENT, reason)
    typed = False
    try:
        with pane_turn(pane_ref):
            agent, before = ready_agent(tmux, pane_ref, harness_name)
            before_typing()
            try:
                typed = True
                paste(tmux, pane_ref, text.encode(), keep_newlines=True)
            except TmuxError as error:
                typed = isinstance(error, TmuxTimeout)
                raise
            return _submit(agent, before, text, command or is_command(text, agent.harness))
    except (CockpitError, OSError) as error:
        return Receipt(UNCONFIRMED if typed else NOT_SENT, explained(error))


def _running_harness(tmux: Tmux, pane_ref: PaneRef) -> tuple[str, str]:
    """Return a pane's harness, if it is known, and its program. Raise if the agent has gone."""
    panes = Panes(tmux).refresh()
    if panes.server.state != "up":
        raise TmuxError(panes.server.message)
    pane = next((pane for pane in panes.all if pane.ref == pane_ref), None)
    if pane is None:
        raise PaneGone("its window has closed")
    occupant = panes.occupant(pane)
    if occupant.agent == "dead":
        raise CockpitError(
            f"the agent is gone: it exited{'' if pane.dead else ' and left a shell'}"
        )
    return occupant.harness, pane.command


def ready_agent(tmux: Tmux, pane_ref: PaneRef, recorded_harness: str) -> tuple[_Agent, _Look]:
    """Look at a pane, and raise with the reason if nothing may be typed there."""
    harness, program = _running_harness(tmux, pane_ref)
    agent = _Agent(tmux, pane_ref, harness or recorded_harness)
    look = agent.look()
    if not look.composer.rows:  # It may be between two draws, with a draft in the next.
        look = agent.watch(PATIENCE.settle, lambda look: look.composer.rows or look.dialog)
    if look.dialog:
        raise CockpitError(f"a dialog is open ({look.dialog}); answer it first")
    if look.composer.draft:
        draft = one_line(look.composer.draft)[:60]
        raise CockpitError(f"its input holds a half-typed line ({draft}); send or clear that first")
    if harness in RULED_HARNESSES and look.ruled and not look.composer.rows:
        raise CockpitError("a menu has taken the place of its input; close that first")
    if not harness and not look.composer.rows:
        if _SHELL_PROMPT.search(look.cursor_row):
            raise CockpitError("the agent is gone: its pane shows a shell prompt")
        if _NOT_AGENTS.fullmatch(program):
            raise CockpitError(f"{program} is running in its pane, not an agent")
    return agent, look


def _submit(agent: _Agent, before: _Look, text: str, command: bool) -> Receipt:
    readable = before.composer.clear
    time.sleep(PATIENCE.popup if command else PATIENCE.settle if readable else PATIENCE.blind)
    extra = PATIENCE.show_per_mb * len(text) / MAX_MESSAGE_BYTES
    look = agent.watch(PATIENCE.show + extra if readable else 0, lambda at: not at.composer.clear)
    # A draft that is taller than the screen has no outline left, but the composer was clear.
    shown = bool(look.composer.draft) or (readable and not look.composer.rows)
    was_busy = before.busy or look.busy

    typed = look.composer.draft

    def still_there(look: _Look) -> bool:
        # A popup may take the first Enter to complete a command's name.
        draft = look.composer.draft
        return bool(draft) and (draft == typed or (command and draft[0] == typed[:1]))

    def taken(look: _Look) -> bool:
        started_work = look.busy and not was_busy and not look.composer.draft
        replaced_by_menu = command and bool(typed) and not still_there(look)
        return (shown and look.composer.clear) or started_work or replaced_by_menu

    for seconds in PATIENCE.enters if shown else (PATIENCE.blind_verify,):
        if _interrupted(look, text):
            return Receipt(UNCONFIRMED, f"typed, but then a dialog opened ({look.dialog})")
        _running_harness(agent.tmux, agent.pane)  # A shell that it has left would run the text.
        send_keys(agent.tmux, agent.pane, [NamedKey("Enter")])
        look = agent.watch(seconds + extra, lambda at: taken(at) or _interrupted(at, text))
        if taken(look):
            return Receipt(DELIVERED)
        if not still_there(look):  # Another Enter would go to something else.
            return Receipt(UNCONFIRMED, "typed once, but its screen does not show that it took it")
    if look.busy and not look.dialog:
        return Receipt(DELIVERED, "queued behind the agent's current turn")
    return Receipt(UNCONFIRMED, "typed once, but the text is still in its input")


def _interrupted(look: _Look, text: str) -> bool:
    """Whether a dialog is open. A numbered list of our own can look like one."""
    first_row = look.composer.draft.partition("\n")[0]
    return bool(look.dialog) and not (len(first_row) > 1 and text.lstrip().startswith(first_row))
