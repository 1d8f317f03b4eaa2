"""Finding panes by exact name, and making sure that a command reaches the pane that was found."""

import os
from typing import NamedTuple

from backend.core.errors import PaneGone, TmuxError
from backend.tmux.runner import Client, Tmux, enclosing_socket

_GONE, _CHECKED = "pane-is-gone", "pane-is-checked"
_NO_SUCH_PANE = ("can't find pane", "no such pane", "no current")

Condition = tuple[str, str]
"""A format that must be true of a pane, and a word for the error if it is not."""


class PaneRef(NamedTuple):
    """One pane for life. An id alone is reused after the server restarts."""

    id: str
    pid: int
    server: str
    """The server's process id and start time."""

    def guard(self, commands: str, *conditions: Condition) -> str:
        """Return one line in which the server itself checks the pane, then runs ``commands``.

        ``if-shell`` is the obvious way, but the server never frees what it runs: 1.5 kB a frame,
        on 3.3a and 3.6a. So a failed check names an unknown option, and the error ends the line.
        """
        actual, expected = "#{pane_id}/#{pane_pid}/#{pid}.#{start_time}", "/".join(map(str, self))
        option = "remain-on-exit"
        for test, complaint in (*conditions, (f"#{{==:{actual},{expected}}}", _GONE)):
            option = f"#{{?{test},{option},{complaint}}}"
        steps = [f"show-options -p -t {self.id} '{option}'", f"display-message -p {_CHECKED}"]
        return " ; ".join([*steps, *filter(None, commands.split("\n"))])

    def run(self, tmux: Tmux | Client, commands: str, *conditions: Condition) -> str:
        """Run commands if this pane still exists. They must name it with ``-t``."""
        try:
            return after_guard(tmux.run(self.guard(commands, *conditions)))
        except TmuxError as error:
            if any(sign in str(error) for sign in (_GONE, *_NO_SUCH_PANE)):
                raise PaneGone(f"pane {self.id} has closed") from None
            raise


def after_guard(output: str) -> str:
    """Return what guarded commands printed; nothing if the check failed."""
    return output.partition(f"{_CHECKED}\n")[2]


class Pane(NamedTuple):
    ref: PaneRef
    session: str
    window: str
    window_id: str
    tty: str
    command: str
    """The name of the foreground program."""
    active: bool
    dead: bool
    activity: int
    """When its window last printed, in Unix seconds."""

    @property
    def target(self) -> str:
        return f"{self.session}:{self.window}"


def list_panes(tmux: Tmux | Client) -> list[Pane]:
    """Return every pane on the server. tmux matches names by prefix, so we match them here."""
    # Separators that no name can hold, because nobody could know them.
    secret = os.urandom(6).hex()
    mark, end = f"<{secret}>", f"</{secret}>"
    names = [
        "pane_id",
        "pane_pid",
        "pid",
        "start_time",
        "session_name",
        "window_name",
        "window_id",
        "pane_tty",
        "pane_current_command",
        "pane_active",
        "pane_dead",
        "window_activity",
    ]
    row = mark.join(f"#{{{name}}}" for name in names)
    try:
        listing = tmux.run(f"list-panes -a -F '{row}{end}'")
    except TmuxError as error:
        if "no current target" in str(error):  # With exit-empty off, a server can have no session.
            return []
        raise
    panes = []
    for line in listing.split(f"{end}\n")[:-1]:
        id_, pid, server, started, *place, active, dead, activity = line.split(mark)
        ref = PaneRef(id_, int(pid or 0), f"{server}.{started}")
        session, window, window_id, tty, command = place
        flags = (active == "1", dead == "1", int(activity or 0))
        panes.append(Pane(ref, session, window, window_id, tty, command, *flags))
    return panes


def own_pane_id(tmux: Tmux) -> str:
    """Return the id of the pane that this process runs in, if that is on this server."""
    inside = enclosing_socket()
    same = inside and os.path.realpath(inside) == os.path.realpath(tmux.socket)
    return os.environ.get("TMUX_PANE", "") if same else ""
