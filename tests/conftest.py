import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from pytest_textual_snapshot import SVGImageExtension

from backend.home.paths import home_at
from backend.tmux.runner import tmux_at
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer

SNAPSHOTS = Path(__file__).parents[1] / "snapshots"
SVGImageExtension.dirname = classmethod(
    lambda _, *, test_location: str(SNAPSHOTS / test_location.basename)
)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop("NO_COLOR", None)  # It changes every picture.
# A shell's background job ignores ctrl+c, and every program that a test starts would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if re.match(r"test_s[0-9]+_", item.name):
            item.add_marker("scenario")


@pytest.fixture
def short_folder():
    """A socket's path has about 100 bytes at most, which ``tmp_path`` exceeds on macOS."""
    with tempfile.TemporaryDirectory(prefix="t-") as folder:
        yield Path(folder)


@pytest.fixture(autouse=True)
def isolated(tmp_path, short_folder, monkeypatch):
    """No test may reach the user's own tmux server, home or settings."""
    for name in list(os.environ):
        if name.startswith(("FM_", "FMX_", "COCKPIT_")) or name in ("TMUX", "TMUX_PANE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "xdg-state"))
    monkeypatch.setenv("COCKPIT_TMUX_SOCKET", str(short_folder / "no-server"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def server(monkeypatch):
    """A private tmux server. It starts with its first pane."""
    with TmuxServer(shutil.which("tmux")) as private:
        monkeypatch.setenv("COCKPIT_TMUX_SOCKET", private.socket)
        yield private


@pytest.fixture
def tmux(server):
    return tmux_at(server.socket)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty firstmate home, named by FM_HOME."""
    made = home_at(tmp_path / "home")
    for folder in (made.state, made.data, made.config):
        folder.mkdir(parents=True)
    monkeypatch.setenv("FM_HOME", str(made.root))
    return made


@pytest.fixture
def fleet(home, server, tmp_path):
    return Fleet(home, server, tmp_path / "fleet")
