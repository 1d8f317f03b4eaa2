import pytest

from backend.core.settings import config_path
from backend.send.clerk import clerk_lock
from backend.send.outbox import Outbox
from backend.send.turns import is_held
from tests.crew.own import own, plain_git
from tests.support.captain import APP, Captain
from tests.support.waiting import until

__all__ = ["own", "plain_git"]


@pytest.fixture
def open_app(home, tmux):
    """Opens the real app, and waits for its first screen. Nothing it starts outlives the test."""
    opened = []

    def start(*arguments, argv=APP, shows=" cockpit ", **options):
        opened.append(captain := Captain([*argv, *arguments], **options))
        captain.sees(shows)
        return captain

    yield start
    for captain in opened:
        captain.term.close()
    Outbox(home, tmux).flush()
    until(lambda: not is_held(clerk_lock(home)))


@pytest.fixture
def configure():
    def write(text):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_text(text)
        return config_path()

    return write


@pytest.fixture
def mate(fleet):
    return fleet.first_mate(shows="the bridge")
