import os

import pytest

from backend.core import settings
from backend.crew.founding import init_home
from backend.home.wakes import parse_wakes, queue_path


@pytest.fixture(autouse=True)
def never_the_live_relay(isolated, monkeypatch):
    """A test that forgets its stand-in gets a URL that is refused before any connection."""
    monkeypatch.setenv("FMX_RELAY_URL", "unset:")


@pytest.fixture
def own(tmp_path, monkeypatch):
    made = init_home(tmp_path / "own")
    monkeypatch.setenv("FM_HOME", str(made.root))
    return made


@pytest.fixture
def wakes(own):
    path = queue_path(own)
    return lambda: parse_wakes(path.read_text()) if os.path.exists(path) else ()


@pytest.fixture
def configure():
    def write(text):
        settings.config_dir().mkdir(parents=True, exist_ok=True)
        settings.config_path().write_text(text)
        settings._load.cache_clear()

    return write
