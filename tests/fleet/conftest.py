import threading

import pytest

from backend.fleet import follow
from backend.fleet.follow import Follower
from backend.tmux.runner import default_tmux
from tests.support.waiting import until


class Following:
    """A follower on a thread of its own, as the app runs it."""

    def __init__(self, home):
        self.snapshots, self.error = [], None
        self.follower = Follower(home, default_tmux())
        self._thread = threading.Thread(target=self._run)
        self._thread.start()
        until(lambda: len(self.snapshots) > 1 or self.error)

    def _run(self):
        try:
            for snapshot in self.follower:
                self.snapshots.append(snapshot)
        except Exception as error:
            self.error = error

    def until(self, holds):
        """Return the newest snapshot, once ``holds`` is true of it."""

        def newest():
            assert not self.error, repr(self.error)
            snapshot = self.snapshots[-1]
            return holds(snapshot) and snapshot

        return until(newest, lambda: repr(self.snapshots[-1]))

    def stop(self):
        self.follower.stop()
        self._thread.join()


@pytest.fixture
def following(home, monkeypatch):
    """Starts a follower on the home, with a quick sweep unless it is given another."""
    started = []

    def start(sweep=0.05):
        monkeypatch.setattr(follow, "SWEEP_SECONDS", sweep)
        started.append(Following(home))
        return started[-1]

    yield start
    for each in started:
        each.stop()
