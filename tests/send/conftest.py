import pytest

from backend.send import typed
from backend.send.clerk import clerk_lock
from backend.send.outbox import Outbox
from backend.send.turns import is_held
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def outbox(home, tmux):
    """The home's outbox. No clerk outlives the test."""
    made = Outbox(home, tmux)
    yield made
    made.flush()
    until(lambda: not is_held(clerk_lock(home)))


@pytest.fixture
def no_clerk(monkeypatch):
    """Leave the first mate untold, where a test has no use for the process that tells it."""
    monkeypatch.setattr(Outbox, "resume", lambda _: None)


@pytest.fixture
def impatient(monkeypatch):
    """Shorten the waits that a stand-in which never takes its message would use up."""
    patience = typed.Patience(enters=(0.1, 0.1, 0.1), blind=0.05, blind_verify=0.1)
    monkeypatch.setattr(typed, "PATIENCE", patience)


@pytest.fixture
def own(home):
    (home.root / ".cockpit-home").write_text("cockpit-home v1\n")


@pytest.fixture
def install(home):
    """Put a shell script in the home's bin/. Its arguments go to ``<name>.args``, NUL-ended."""

    def script(name, body=""):
        path = home.root / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f'#!/bin/sh\nprintf "%s\\0" "$@" > "$0.args"\n{body}\n')
        path.chmod(0o700)
        record = path.with_name(f"{name}.args")
        return lambda: record.read_text().split("\0")[:-1] if record.exists() else None

    return script
