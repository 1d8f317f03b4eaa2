"""What a trace drives: an own home, or a clone of a firstmate checkout."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from backend.core.errors import CockpitError
from backend.core.git import commit_of, run_git
from backend.core.harnesses import Harness
from backend.crew.bridge import bring_up
from backend.crew.founding import init_home
from backend.crew.launch import inherited_environment, write_hooks
from backend.crew.losses import changed_files
from backend.crew.own import FIRST_MATE_AGENT, window_target
from backend.home.paths import home_at
from backend.tmux.runner import Tmux
from backend.tmux.windows import ensure_session, open_window
from backend.trace.fidelity import shipped_files

_SOURCE = Path(__file__).parents[2]
_OWN_PLACEHOLDER = re.compile(r"\{(prompt|records|\w+_hooks)\}")


class OwnHome:
    kind = "own"

    def __init__(self, folder: Path, tmux: Tmux, harness: Harness) -> None:
        self.tmux, self.harness = tmux, harness
        self.home = init_home(folder, harness=harness.name)
        write_hooks(self.home)
        self.target = window_target(self.home, FIRST_MATE_AGENT)
        self.shipped = shipped_files(self.home.root)
        self.code = _own_code()

    def launch(self) -> None:
        bring_up(self.home, self.tmux)


class Checkout:
    kind = "firstmate"
    target = f"firstmate:{FIRST_MATE_AGENT}"

    def __init__(self, folder: Path, tmux: Tmux, harness: Harness, root: Path) -> None:
        self.tmux, self.harness, self.home = tmux, harness, home_at(folder)
        if not (root / ".git").exists() or not (sha := commit_of(root, "HEAD")):
            raise CockpitError(
                f"{root} is not a git checkout with a commit, so it cannot be cloned"
            )
        run_git(folder.parent, "clone", "--quiet", "--no-hardlinks", "--", str(root), folder.name)
        run_git(folder, "config", "remote.origin.pushurl", os.devnull)
        edited = [name for _, name in changed_files(root)]
        for name in edited:  # What is driven is what the user sees there.
            (folder / name).unlink(missing_ok=True)
            if (root / name).is_file() or (root / name).is_symlink():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(root / name, folder / name, follow_symlinks=False)
        self.shipped = shipped_files(folder)
        self.code: dict[str, Any] = {"sha": sha, "dirty": bool(edited)}

    def launch(self) -> None:
        ensure_session(self.tmux, self.target.partition(":")[0], config=os.devnull)
        argv = bare_launch(self.harness)
        open_window(self.tmux, self.target, self.home.root, argv, inherited_environment())


def bare_launch(harness: Harness) -> list[str]:
    """Return a launch line with no prompt or hooks of ours: a checkout brings its own."""
    argv: list[str] = []
    for word in harness.launch:
        ours = _OWN_PLACEHOLDER.search(word)
        if not ours:
            argv.append(word)
        elif ours[0] == word and argv and argv[-1].startswith("-"):
            del argv[len(argv) - (ours[1] != "prompt" or argv[-1] == "--prompt") :]
    return argv


def _own_code() -> dict[str, Any]:
    if (_SOURCE / ".git").exists():
        edited = changed_files(_SOURCE, "backend", "cockpit")
        return {"sha": commit_of(_SOURCE, "HEAD"), "dirty": bool(edited)}
    from importlib.metadata import version

    return {"sha": None, "dirty": False, "version": version("firstmate-cockpit")}
