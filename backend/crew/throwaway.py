"""A folder and a tmux server of their own, for a fleet that is not kept: a demo's or a trace's."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.git import run_git
from backend.core.settings import config_dir
from backend.crew.keeper import PRIVATE, SOCKET

PACE_VARIABLE = "COCKPIT_SCRIPTED_PACE"
"""Multiplies a scripted agent's pauses: 1 is lifelike, and 0 is as fast as the commands run."""
STAND_IN_GH = (sys.executable, "-P", "-m", "backend.demo.gh")
AUTHOR = ("-c", "user.name=Scripted agent", "-c", "user.email=scripted@example.com")


@contextmanager
def throwaway(home_name: str, *, keep: bool = False) -> Iterator[Path]:
    """Yield the folder. Meanwhile this process's environment leads only into it.

    However this process ends, the server stops and the folder goes. With ``keep``, only the
    folder's ``PRIVATE`` part does.
    """
    if missing := [name for name in ("tmux", "git") if not shutil.which(name)]:
        raise CockpitError(f"this needs {' and '.join(missing)}; install and try again")
    folder, saved = Path(tempfile.mkdtemp(prefix="cockpit-")).resolve(), dict(os.environ)
    keeper = subprocess.Popen(
        [sys.executable, "-P", "-m", "backend.crew.keeper", folder, folder / (PRIVATE * keep)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    assert keeper.stdin and keeper.stdout
    try:
        _enter(folder, home_name)
        yield folder
    finally:
        os.environ.clear()
        os.environ.update(saved)
        keeper.stdin.close()
        with keeper.stdout:
            keeper.stdout.read()


def seed_origin(origin: Path, files: Mapping[str, str]) -> None:
    """Make a bare repository whose ``main`` has one commit."""
    with tempfile.TemporaryDirectory(dir=origin.parent) as draft:
        for name, text in files.items():
            Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
            Path(draft, name).write_text(text, encoding="utf-8")
        run_git(draft, "init", "--quiet", "--template=", "--initial-branch=main")
        run_git(draft, "add", "--all")
        run_git(draft, *AUTHOR, "commit", "--quiet", "-m", f"Start {origin.stem}")
        run_git(draft, "clone", "--quiet", "--template=", "--bare", ".", str(origin))


def _enter(folder: Path, home_name: str) -> None:
    private = folder / PRIVATE
    (private / "bin").mkdir(parents=True)
    with suppress(OSError):  # The user's theme, keys and harnesses apply, but no change is kept.
        shutil.copytree(config_dir(), private / "config" / "cockpit")
    for name in list(os.environ):
        if name.startswith(("FM_", "FMX_", "GIT_", "COCKPIT_")) and name != PACE_VARIABLE:
            del os.environ[name]
    os.environ |= {
        "COCKPIT_TMUX_SOCKET": str(folder / SOCKET),
        "FM_HOME": str(folder / home_name),
        "XDG_CONFIG_HOME": str(private / "config"),
        "XDG_STATE_HOME": str(private / "state"),
        "PATH": os.pathsep.join((str(private / "bin"), *os.get_exec_path())),
        "GIT_CONFIG_GLOBAL": str(private / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def use_stand_in_gh(folder: Path) -> None:
    from backend.crew.launch import write_shim

    write_shim(folder / PRIVATE / "bin" / "gh", STAND_IN_GH)
