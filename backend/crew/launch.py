"""Starting an agent, or the watcher, in a window of its own."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from backend.core.files import first_line, read_text, write_atomically
from backend.core.git import REPOSITORY_NAMES
from backend.core.harnesses import Harness, harness_table
from backend.core.settings import config_path, suggestion
from backend.crew import hooks
from backend.crew.briefs import as_shown_by
from backend.crew.credentials import FIRST_MATES_ONLY
from backend.crew.own import AGENT_VARIABLE, FIRST_MATE_AGENT, Refused
from backend.home.paths import Home
from backend.send.scripts import OWN_COMMAND
from backend.tmux.panes import Pane
from backend.tmux.runner import Tmux
from backend.tmux.windows import close_pane, find_window, open_window

_PREFERRED = ("claude", "codex", "opencode", "pi")
# What belongs to the caller's terminal or to the calling agent's session, and not to the user.
_NOT_INHERITED = re.compile(
    r"TERM(_PROGRAM.*)?|TMUX(_PANE)?|(OLD)?PWD|SHLVL|_|COLUMNS|LINES|TEXTUAL.*|FM_.*_OVERRIDE"
    r"|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|.*SESSION.*)|CODEX_(SANDBOX|THREAD).*"
    rf"|OPENCODE(_PID)?|{AGENT_VARIABLE}|{'|'.join(REPOSITORY_NAMES)}"
)


def launchable(name: str) -> Harness:
    """Return a harness that has a launch line and is installed."""
    table = {key: harness for key, harness in harness_table().items() if harness.launch}
    harness = table.get(name.lower())
    if harness is None:
        fix = f"give it a launch line in {config_path()}, or {suggestion(name, table)}"
        raise Refused(f"cannot start a harness called {name}: {fix}")
    if not _installed(harness):
        raise Refused(f"{harness.program} is not installed, or not on PATH")
    return harness


def choose_harness(home: Home, named: str = "") -> Harness:
    """Return the harness that is named, else the home's, else the first one installed."""
    if name := named or first_line(home.config / "harness"):
        return launchable(name)
    for name in _PREFERRED:
        if _installed(harness_table()[name]):
            return harness_table()[name]
    raise Refused(
        f"no coding agent is on PATH; install one of {', '.join(_PREFERRED)}, "
        "or try the cockpit with --harness scripted"
    )


def launch_agent(
    home: Home, tmux: Tmux, target: str, harness: Harness, agent: str, folder: Path, prompt: str
) -> Pane:
    """Start an agent whose commands act on ``home``, unless it already runs in that window."""
    values: dict[str, Callable[[], object]] = {
        "prompt": lambda: as_shown_by(harness, prompt),
        "python": lambda: sys.executable,
        "home": lambda: home.root,
        "records": lambda: home.data,
        "claude_hooks": lambda: hooks.for_claude(home, _command(home)),
        "opencode_hooks": lambda: hooks.for_opencode(home, _command(home)),
        "pi_hooks": lambda: hooks.for_pi(home, _command(home)),
    }
    names = re.compile(rf"\{{({'|'.join(values)})\}}")
    words = list(harness.launch)
    if not any("{prompt}" in word for word in words):
        words.append("{prompt}")
    argv = [names.sub(lambda name: str(values[name[1]]()), word) for word in words]
    # Emptied and not left out, or the window would take the server's copy.
    withheld = {n: "" for n in FIRST_MATES_ONLY if n in os.environ and agent != FIRST_MATE_AGENT}
    return run_in_window(home, tmux, target, folder, argv, {AGENT_VARIABLE: agent, **withheld})


def run_in_window(
    home: Home, tmux: Tmux, target: str, folder: Path, argv: list[str], extra: dict[str, str]
) -> Pane:
    earlier = find_window(tmux, target)
    if earlier and not earlier.dead:
        return earlier
    if earlier:
        close_pane(tmux, earlier.ref)
    environment = inherited_environment()
    path = [str(_command(home).parent), *os.get_exec_path()]
    environment |= {
        "PATH": os.pathsep.join(dict.fromkeys(path)),
        "FM_HOME": str(home.root),
        "COCKPIT_TMUX_SOCKET": tmux.socket,
        **extra,
    }
    return open_window(tmux, target, folder, argv, environment)


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}


def write_hooks(home: Home) -> None:
    """Write every harness's hooks now, as a launch would."""
    for write in (hooks.for_claude, hooks.for_opencode, hooks.for_pi):
        write(home, _command(home))


def write_shim(path: Path, argv: tuple[str, ...]) -> Path:
    """Make ``path`` a program that runs ``argv``."""
    text = f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'
    if read_text(path) != text:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, text, mode=0o700, durable=False)
    return path


def _command(home: Home) -> Path:
    """Agents get this very cockpit on their PATH, however it was installed."""
    python, *rest = OWN_COMMAND
    # -E, because a worker's PYTHONPATH may lead to its project's own backend/.
    return write_shim(hooks.launch_folder(home) / "bin" / "cockpit", (python, "-E", *rest))


def _installed(harness: Harness) -> bool:
    return harness.program == "{python}" or shutil.which(harness.program) is not None
