"""Setting up the demo: a throwaway own home, on a private tmux server, with a scripted crew."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from backend.crew.bridge import bring_up
from backend.crew.founding import init_home
from backend.crew.own import window_target
from backend.crew.projects import add_project
from backend.crew.start import start_task
from backend.crew.throwaway import seed_origin, throwaway, use_stand_in_gh
from backend.demo.agent import STORY_VARIABLE, story
from backend.home.paths import Home
from backend.tmux.runner import default_tmux
from backend.tmux.windows import SIZE, ensure_session

HOME_NAME = "scripted-demo"


@contextmanager
def demo_fleet(pane_size: tuple[int, int] = SIZE) -> Iterator[Home]:
    """Yield the demo's home. Meanwhile this process's environment leads only into the demo."""
    with throwaway(HOME_NAME) as folder:
        use_stand_in_gh(folder)
        os.environ |= {"GIT_ALLOW_PROTOCOL": "file", STORY_VARIABLE: "1"}
        yield _muster(folder, pane_size)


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
    seed_origin(origin := home.root.with_name(f"{name}.git"), files)
    add_project(home, name, str(origin), mode)
