"""Setting up the demo: a throwaway own home, on a private tmux server, with a scripted crew."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.git import run_git
from backend.core.settings import config_dir
from backend.crew.bridge import bring_up
from backend.crew.founding import init_home
from backend.crew.launch import write_shim
from backend.crew.own import window_target
from backend.crew.projects import add_project
from backend.crew.start import start_task
from backend.demo import gh
from backend.demo.agent import PACE_VARIABLE, STORY_VARIABLE, story
from backend.demo.keeper import SOCKET
from backend.demo.worker import AUTHOR
from backend.home.paths import Home
from backend.tmux.runner import default_tmux
from backend.tmux.windows import SIZE, ensure_session

HOME_NAME = "scripted-demo"


@contextmanager
def demo_fleet(pane_size: tuple[int, int] = SIZE) -> Iterator[Home]:
    """Yield the demo's home. Meanwhile this process's environment leads only into the demo."""
    if missing := [name for name in ("tmux", "git") if not shutil.which(name)]:
        raise CockpitError(f"the demo needs {' and '.join(missing)}; install and try again")
    folder, saved = Path(tempfile.mkdtemp(prefix="cockpit-")).resolve(), dict(os.environ)
    keeper = subprocess.Popen(
        [sys.executable, "-P", "-m", "backend.demo.keeper", str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    assert keeper.stdin and keeper.stdout
    try:
        _enter(folder)
        yield _muster(folder, pane_size)
    finally:
        os.environ.clear()
        os.environ.update(saved)
        keeper.stdin.close()
        with keeper.stdout:
            keeper.stdout.read()


def _enter(folder: Path) -> None:
    with suppress(OSError):  # The user's theme and keys apply, but a change to them is not kept.
        shutil.copytree(config_dir(), folder / "config" / "cockpit")
    for name in list(os.environ):
        if name.startswith(("FM_", "FMX_", "GIT_", "COCKPIT_")) and name != PACE_VARIABLE:
            del os.environ[name]
    stand_in = write_shim(folder / "bin" / "gh", gh.COMMAND)
    os.environ |= {
        "COCKPIT_TMUX_SOCKET": str(folder / SOCKET),
        "FM_HOME": str(folder / HOME_NAME),
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_STATE_HOME": str(folder / "state"),
        "PATH": os.pathsep.join((str(stand_in.parent), *os.get_exec_path())),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "file",
        STORY_VARIABLE: "1",
    }


def _muster(folder: Path, pane_size: tuple[int, int]) -> Home:
    home, tmux, tale = init_home(folder / HOME_NAME, harness="scripted"), default_tmux(), story()
    with ThreadPoolExecutor() as pool:
        made = [pool.submit(_project, home, n, **given) for n, given in tale["projects"].items()]
        session = window_target(home, "").removesuffix(":")
        ensure_session(tmux, session, config=os.devnull, size=pane_size)
        for project in made:
            project.result()
        started = [
            pool.submit(start_task, home, tmux, task_id, task["project"], task["request"])
            for task_id, task in tale["tasks"].items()
            if "request" in task
        ]
        for task in started:
            task.result()
    bring_up(home, tmux)
    return home


def _project(home: Home, name: str, mode: str, files: Mapping[str, str]) -> None:
    draft, origin = home.root.with_name(name), home.root.with_name(f"{name}.git")
    for path, text in files.items():
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).write_text(text, encoding="utf-8")
    run_git(draft, "init", "--quiet", "--template=", "--initial-branch=main")
    run_git(draft, "add", "--all")
    run_git(draft, *AUTHOR, "commit", "--quiet", "-m", f"Start {name}")
    run_git(draft, "clone", "--quiet", "--template=", "--bare", ".", str(origin))
    add_project(home, name, str(origin), mode)
