import subprocess
import sys

import pytest

from backend.home.supervision import watcher_pid
from tests.crew.own import own, plain_git
from tests.support.fleet import Fleet
from tests.support.waiting import until

__all__ = ["own", "plain_git"]


@pytest.fixture
def crew(own):
    """For putting stand-in agents, and their records, in the own home."""
    return Fleet(own.home, own.server, own.scratch / "crew")


@pytest.fixture
def watch(own, monkeypatch):
    """Return a function that starts a real watcher. Its keywords are timing variables."""
    watchers = []

    def start(**timing):
        for name, value in {"FM_POLL": 0.05, **timing}.items():
            monkeypatch.setenv(name, str(value))
        watchers.append(
            watcher := subprocess.Popen([sys.executable, "-P", "-m", "cockpit", "watch"])
        )
        until(lambda: watcher_pid(own.home) == watcher.pid)
        return watcher

    yield start
    for watcher in watchers:
        watcher.terminate()
        watcher.wait()
