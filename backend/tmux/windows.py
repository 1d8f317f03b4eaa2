"""Opening and closing the windows of an own home."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from backend.core.errors import NoTmuxServer, PaneGone, TmuxError
from backend.core.processes import process
from backend.tmux.panes import Pane, PaneRef, list_panes
from backend.tmux.runner import Tmux, literal, quote

SIZE = (110, 34)

_PLACEHOLDER = "starting"
_ATTEMPTS = 5
_EXIT_SECONDS = 3
# Ours to give to one window. In a server's own environment they would reach the user's shells.
_PER_WINDOW = ("COCKPIT_AGENT", "FM_HOME")


def find_window(tmux: Tmux, target: str) -> Pane | None:
    """Return the first pane of the window with exactly this ``session:window`` name."""
    panes = [pane for pane in _panes(tmux) if pane.target == target]
    return min(panes, key=lambda pane: int(pane.ref.id[1:]), default=None)


def open_window(
    tmux: Tmux, target: str, folder: Path, argv: Sequence[str], environment: Mapping[str, str]
) -> Pane:
    """Run a program, with no shell, in a new window. The window stays when the program ends."""
    session, _, name = target.partition(":")
    last = quote(f"={session}:{{end}}")
    variables = " ".join(quote(f"-e{key}={value}") for key, value in environment.items())
    where = f"-t {last} -n {quote(literal(name))} -c {quote(literal(str(folder)))}"
    # tmux would hand a command of one word to the shell.
    command = " ".join(map(quote, argv if len(argv) > 1 else ["env", *argv]))
    script = (
        f"new-window -d -a {where} {variables} -- {command} ; "
        f"set-option -w -t {last} remain-on-exit on ; set-option -w -t {last} allow-rename off"
    )
    ensure_session(tmux, session)
    tmux.run(script)
    if placeholder := find_window(tmux, f"{session}:{_PLACEHOLDER}"):
        close_pane(tmux, placeholder.ref)
    if not (pane := find_window(tmux, target)):
        raise TmuxError(f"the window {target} closed as soon as it opened")
    return pane


def ensure_session(
    tmux: Tmux, session: str, *, config: str | None = None, size: tuple[int, int] = SIZE
) -> None:
    """Start the session, and its server, unless it runs. Several processes may try at once."""
    problem = ""
    for attempt in range(_ATTEMPTS):
        panes = _panes(tmux)
        if any(pane.session == session for pane in panes):
            return
        time.sleep(0.05 * attempt)  # A server that is just leaving turns new clients away.
        problem = _new_session(tmux, session, config, size)
        if not problem and not panes:
            tmux.run("\n".join(f"set-environment -gu {name}" for name in _PER_WINDOW))
    raise TmuxError(f"cannot start the tmux session {session}: {problem}")


def close_pane(tmux: Tmux, pane: PaneRef) -> None:
    # Closing the last pane stops the server, which then cannot say that it has finished.
    with suppress(PaneGone, NoTmuxServer):
        pane.run(tmux, f"kill-pane -t {pane.id}")


def close_window(tmux: Tmux, target: str) -> bool:
    """Close the pane that we opened in a window, if any, and give its program time to end."""
    pane = find_window(tmux, target)
    if pane is None:
        return False
    close_pane(tmux, pane.ref)
    deadline = time.monotonic() + _EXIT_SECONDS
    while not pane.dead and process(pane.ref.pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return True


def _new_session(tmux: Tmux, session: str, config: str | None, size: tuple[int, int]) -> str:
    """Return what went wrong, if anything. The runner's clients have no environment to give."""
    import libtmux

    os.makedirs(os.path.dirname(tmux.socket), mode=0o700, exist_ok=True)
    server = libtmux.Server(socket_path=tmux.socket, config_file=config)
    shape = ("-x", str(size[0]), "-y", str(size[1]))
    # A session cannot be empty, so this window holds it open until the first real one.
    holder = ("-n", _PLACEHOLDER, "-c", os.path.expanduser("~"), "sleep", "60")
    return " ".join(server.cmd("new-session", "-d", "-s", session, *shape, *holder).stderr)


def _panes(tmux: Tmux) -> list[Pane]:
    try:
        return list_panes(tmux)
    except TmuxError as error:
        # A server has no sessions for a moment as it starts.
        if isinstance(error, NoTmuxServer) or "no current target" in str(error):
            return []
        raise
