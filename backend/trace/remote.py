"""``{{remoteOrigin}}``: its lease, and what has reached its ``main``."""

import hashlib
import json
import os
import re
import time
from contextlib import AbstractContextManager
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.git import commit_of, inspect_git, run_git
from backend.core.settings import state_dir
from backend.crew.credentials import without_login
from backend.crew.pull_requests import run_gh
from backend.send.turns import turn

_ASK_SECONDS = 3
"""A host is asked no more often than this."""


def lease(url: str) -> AbstractContextManager[None]:
    """Two runs on one remote would take each other's merges for their own."""
    place = re.sub(r"^\w+://|^[\w.-]+@|(\.git)?/*$", "", without_login(url))
    name = hashlib.sha256(os.fsencode(place.replace(":", "/").lower())).hexdigest()[:16]
    busy = f"{without_login(url)} is leased by another run; wait for that to end"
    return turn(state_dir() / "locks" / f"remote-{name}", 0, busy)


class Remote:
    def __init__(self, url: str, mirror: Path) -> None:
        self.url, self.local = url, os.path.isdir(url)
        self._repository = Path(url) if self.local else mirror
        self._fetched = -float("inf")
        self._merges: tuple[frozenset[str], float, int] = (frozenset(), 0, 0)
        if not self.local:
            run_git(mirror.parent, "init", "--quiet", "--template=", "--bare", mirror.name)
        if not self.tip():
            raise CockpitError(f"{without_login(url)} has no branch main")

    def tip(self, *, fresh: bool = False) -> str:
        if not self.local and (fresh or time.monotonic() - self._fetched >= _ASK_SECONDS):
            self._fetched = time.monotonic()
            run_git(self._repository, "fetch", "--quiet", "--", self.url, "+main:main", timeout=120)
        return commit_of(self._repository, "refs/heads/main")

    def gained(self, since: str) -> frozenset[str]:
        return frozenset(
            inspect_git(self._repository, "rev-list", f"{since}..{self.tip()}").split()
        )

    def merged(self, since: str) -> int:
        """Count the pull requests that a merge, and not a plain push of their head, brought in."""
        if not (new := self.gained(since)):
            return 0
        known, asked, count = self._merges
        if new != known or time.monotonic() - asked >= _ASK_SECONDS:
            query = ("--repo", self.url, "--state", "merged", "--json", "mergeCommit,headRefOid")
            requests = json.loads(run_gh(self._repository, "list", *query))
            merges = [((r["mergeCommit"] or {}).get("oid"), r["headRefOid"]) for r in requests]
            count = sum(merge in new and merge != head for merge, head in merges)
            self._merges = new, time.monotonic(), count
        return count
