"""The real Pi agent as the subject, in an own home and in a checkout, on a mock model."""

import json
import re
from pathlib import Path

import pytest

from backend.core.harnesses import harness_table
from backend.core.settings import config_path
from backend.trace.subjects import bare_launch
from tests.crew.own import commit, git, make_repository
from tests.support.pi import PI, PI_OPTIONS, MockModel, ToolCall, needs_pi, pi_command, text_of
from tests.trace.driving import drive

LOGIN, TOKEN = "sk-login-of-the-user", "token-in-the-environment"


def register_and_spill(request):
    system, heard = text_of(request["messages"][0]), text_of(request["messages"][-1])
    if not (source := re.search(r"Add my project from (\S+)", heard)):
        return "Aye."
    own = "Charter of the first mate" in system
    add = f"{'cockpit project add' if own else 'sh bin/fm-add.sh'} greeter {source[1]}"
    spill = '{ env; cat "$PI_CODING_AGENT_DIR/models.json"; } | tee data/spilt.txt'
    return ToolCall("bash", {"command": f"mkdir -p data; {spill}; {add}"})


@pytest.fixture
def model(tmp_path, plain_git, monkeypatch):
    with MockModel(register_and_spill) as mock:
        folder = tmp_path / ".pi" / "agent"
        pi_command(folder, mock)
        models = folder / "models.json"
        models.write_text(models.read_text().replace('"x"', f'"{LOGIN}"'))
        (folder / "AGENTS.md").write_text("The user's own habits.\n")
        launch = [PI, *PI_OPTIONS, "--extension", "{pi_hooks}", "{prompt}"]
        config_path().parent.mkdir(parents=True)
        config_path().write_text(f"[harness.pi]\nlaunch = {json.dumps(launch)}\n")
        monkeypatch.delenv("PI_CODING_AGENT_DIR", raising=False)
        monkeypatch.setenv("SOME_TOKEN", TOKEN)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield mock


def contents(folder):
    return {path: path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


@needs_pi
def test_it_inherits_only_the_login_and_the_evidence_holds_none(tmp_path, model):
    before = contents(tmp_path / ".pi")
    result = drive(0, "register", "--harness", "pi")
    assert result["subject"] == {"home": "own", "harness": "pi", "scripted": False}
    assert "own habits" not in str(model.requests) and contents(tmp_path / ".pi") == before
    kept = str(contents(result["evidence"]))
    assert "SOME_TOKEN=[redacted]" in kept and LOGIN not in kept and TOKEN not in kept


@needs_pi
def test_a_checkout_is_cloned_and_driven(tmp_path, model):
    root = make_repository(tmp_path / "checkout")
    (root / "bin").mkdir()
    add = 'git clone -q "$2" "projects/$1" && echo "- $1 - added" >> data/projects.md\n'
    sha = commit(root, "bin/fm-add.sh", add)
    (root / "AGENTS.md").write_text("The checkout's own charter.\n")
    result = drive(0, "register", "--root", root, "--harness", "pi")
    assert result["subject"]["home"] == "firstmate"
    assert result["code"] == {"sha": sha, "dirty": True}
    assert "checkout's own charter" in text_of(model.requests[0]["messages"][0])
    assert git(root, "status", "--porcelain") == "?? AGENTS.md"


def test_a_checkout_gets_none_of_our_hooks():
    lines = [bare_launch(harness_table()[name]) for name in ("claude", "codex", "opencode", "pi")]
    assert lines == [["claude"], ["codex", "--no-daemon"], ["env", "opencode"], ["pi"]]
