"""Putting the captain's own terminal on a pane, in real tmux."""

import os
import subprocess
from contextlib import suppress

from backend.core.errors import TmuxError
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux, literal, quote

_HINT_MILLISECONDS = 5000


def switch_client(tmux: Tmux, own_pane: str, pane: PaneRef) -> str:
    """Move the client that shows the cockpit to a pane on the same server. Return the way back."""
    place = "'#{session_id} #{window_id}'"
    own, theirs, *clients = pane.run(
        tmux,
        f"display-message -p -t {quote(own_pane)} {place}\n"
        f"display-message -p -t {pane.id} {place}\n"
        "list-clients -F '#{client_activity} #{pane_id} #{client_name}'",
    ).splitlines()
    rows = [row.split(" ", 2) for row in clients]
    looking = [(int(activity), name) for activity, at, name in rows if at == own_pane]
    if not looking:
        raise TmuxError("no tmux client is showing the cockpit, so there is none to switch")
    command = "switch-client -l"
    if own.split()[0] == theirs.split()[0]:
        command = "last-pane" if own == theirs else "last-window"
    client, back = quote(max(looking)[1]), _keys_for(tmux, command)
    pane.run(tmux, f"switch-client -c {client} -t {pane.id}")
    with suppress(TmuxError):  # Only a hint: the switch has been made.
        tmux.run(f"display-message -d {_HINT_MILLISECONDS} -c {client} {quote(_hint(back))}")
    return back


def attach(tmux: Tmux, pane: PaneRef) -> None:
    """Attach this terminal to a pane that was just checked. Return when the captain detaches."""
    back = _keys_for(tmux, "detach-client")
    if os.environ.get("TMUX"):
        back += " (press the prefix twice if both servers share it)"
    # Without TMUX, because tmux refuses to nest otherwise, even on another server.
    outside = {
        name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")
    }
    hint = ("display-message", "-d", str(_HINT_MILLISECONDS), _hint(back))
    done = subprocess.run(
        tmux.argv("attach-session", "-E", "-t", pane.id, ";", *hint),
        env=outside,
        stderr=subprocess.PIPE,
    )
    if done.returncode and done.stderr:
        raise TmuxError(f"tmux: {done.stderr.decode(errors='replace').strip()}")


def _hint(back: str) -> str:
    return literal(f"Back to the cockpit: {back}").replace("%", "%%") + " "


def _keys_for(tmux: Tmux, command: str) -> str:
    """Return the user's own keys for a command, or the command itself if it has none."""
    prefix, *bindings = tmux.run("show-options -gv prefix\nlist-keys -T prefix").splitlines()
    for binding in bindings:
        key, *bound = binding.partition(" prefix ")[2].split()
        if " ".join(bound) == command:
            return f"{prefix} {key.removeprefix(chr(92))}"
    return f"{prefix} :{command}"
