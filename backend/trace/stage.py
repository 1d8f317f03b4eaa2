"""Everything that a run needs, made in a throwaway folder and removed afterwards."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from backend.core.git import commit_of
from backend.crew.keeper import PRIVATE
from backend.crew.launch import launchable
from backend.crew.throwaway import PACE_VARIABLE, seed_origin, throwaway, use_stand_in_gh
from backend.tmux.runner import default_tmux
from backend.tmux.windows import SIZE, ensure_session
from backend.trace.logins import Secrets, enter_clean_configuration, read_logins
from backend.trace.remote import Remote, lease
from backend.trace.schema import Trace
from backend.trace.subjects import Checkout, OwnHome
from backend.trace.world import World

SCRIPTED = "scripted"

_HOME_NAME = "voyage"
_GIT_CONFIG = "[user]\nname = Trace crew\nemail = crew@example.com\n"
_GIT_LOGIN = "[credential]\nhelper = !gh auth git-credential\n"
# A script needs no time to think, so the watcher need not leave it any.
_SCRIPTED_TIMING = {"FM_POLL": "0.5", "FM_STALE_SECS": "2"}


class Plan(NamedTuple):
    harness: str = SCRIPTED
    root: Path | None = None
    """A firstmate checkout to drive in place of an own home."""
    remote: str = ""
    """What ``{{remoteOrigin}}`` is. Empty means a new local repository."""
    keep: bool = False
    evidence: Path | None = None
    pane_size: tuple[int, int] = SIZE
    pace: float = 0
    """Of the scripted harness: 1 is lifelike."""


class Stage(NamedTuple):
    subject: OwnHome | Checkout
    world: World
    private: Path
    placeholders: dict[str, str]


@contextmanager
def staged(trace: Trace, plan: Plan, secrets: Secrets) -> Iterator[Stage]:
    harness = launchable(plan.harness)
    url = os.path.realpath(plan.remote) if os.path.isdir(plan.remote) else plan.remote
    hosted = trace.uses_remote and bool(url) and not os.path.isdir(url)
    logins = read_logins(with_gh=hosted) if hosted or harness.name != SCRIPTED else {}
    secrets.learn(logins.values())
    with ExitStack() as stack:
        if trace.uses_remote and url:
            stack.enter_context(lease(url))
        folder = stack.enter_context(throwaway(_HOME_NAME, keep=plan.keep))
        root, private, tmux = folder / _HOME_NAME, folder / PRIVATE, default_tmux()
        names = {trace.project, *(a.arguments[0] for a in trace.atoms("projects.registered"))}
        enter_clean_configuration(private, logins, [root, *(root / "projects" / n for n in names)])
        (private / "gitconfig").write_text(_GIT_CONFIG + _GIT_LOGIN * hosted)
        if harness.name == SCRIPTED:
            os.environ |= {**_SCRIPTED_TIMING, PACE_VARIABLE: str(plan.pace)}
        origin = _origin(folder / "origins" / f"{trace.project}.git")
        remote = None
        if trace.uses_remote:
            if not hosted:
                use_stand_in_gh(folder)
            url = url or str(_origin(folder / "remotes" / f"{trace.project}.git"))
            remote = Remote(url, private / "mirror.git")
        subject: OwnHome | Checkout = (
            Checkout(root, tmux, harness, plan.root) if plan.root else OwnHome(root, tmux, harness)
        )
        session = subject.target.partition(":")[0]
        ensure_session(tmux, session, config=os.devnull, size=plan.pane_size)
        world = World(subject.home, tmux, commit_of(origin, "main"), remote)
        places = {"projectOrigin": str(origin), "home": str(root), "remoteOrigin": url}
        yield Stage(subject, world, private, places)


def _origin(path: Path) -> Path:
    path.parent.mkdir()
    seed_origin(path, {"README.md": f"# {path.stem}\n"})
    return path
