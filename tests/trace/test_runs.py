"""A run's rules, its result, its evidence, and what it leaves behind."""

import json
import os
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from backend.core.settings import config_path
from backend.trace.remote import lease
from backend.trace.run import run_trace
from backend.trace.schema import load_trace
from backend.trace.stage import Plan
from tests.crew.own import attempt, git, make_repository, run
from tests.support.waiting import until
from tests.trace.driving import NEVER, REGISTER, drive, driving, saved, trace_of

MEMBERS = """feature trace subject proves code pass wallMs readyMs operableMs predicateMs health
fidelity fidelityAtClose steps spawns overhead evidence"""


@pytest.fixture
def waiting(tmp_path):
    """A run that has registered its project, and now waits for something that never comes."""
    with driving(saved(tmp_path, trace_of(REGISTER, NEVER))) as run:
        run.hear("step 1 held")
        yield run


def test_the_result_and_the_evidence():
    with driving("restart-primary") as run:
        result = run.finish(0)
        assert run.left_nothing()
    assert list(result) == MEMBERS.split()
    assert result["subject"] == {"home": "own", "harness": "scripted", "scripted": True}
    assert list(result["steps"][0]) == ["say", "until", "ms", "ok", "reason", "sayMs", "restMs"]
    assert [list(spawn) for spawn in result["spawns"]] == [["id", "heldAt", "ms"]]
    evidence = Path(result["evidence"])
    assert json.loads((evidence / "result.json").read_text()) == result
    assert (evidence / "captain.txt").read_text().split("\n")[2] == "$relaunch"
    moments = [path.name for path in sorted(evidence.glob("panes/*-first-mate.txt"))]
    assert [name.split("-")[1] for name in moments] == ["ready", "relaunch", "ready"]
    assert "cleaned up" in json.loads((evidence / "turns.json").read_text())["turns"][-1]["screen"]
    assert "(repo: greeter)" in (evidence / "data" / "backlog.md").read_text()
    assert (evidence / "state" / ".lock").exists()


@pytest.mark.parametrize("waits", [0, 1])
def test_a_claim_that_already_holds_is_vacuous_and_its_say_is_not_typed(tmp_path, waits):
    steps = [("write a script", "tasks.count>=1"), ("", REGISTER[1])]
    trace = trace_of(REGISTER, *(steps if waits else [("write a script", REGISTER[1])]))
    result = drive(1, saved(tmp_path, trace))
    assert result["steps"][1 + waits]["reason"].startswith(f"vacuous: {REGISTER[1]}")
    assert "write a script" not in Path(result["evidence"], "first-mate.txt").read_text()


def test_a_dead_first_mate_fails_its_step_at_once(waiting):
    os.kill(int((waiting.home / "state" / ".lock").read_text()), signal.SIGKILL)
    result = waiting.finish(1)
    assert result["steps"][1]["reason"].startswith("the first mate is dead")
    assert list(Path(result["evidence"]).glob("panes/*-failure-first-mate.txt"))


def test_ctrl_c_removes_everything(waiting):
    waiting.process.send_signal(signal.SIGINT)
    assert waiting.finish(130)["error"] == "interrupted" and waiting.left_nothing()


def test_kill_9_removes_everything(waiting):
    waiting.process.kill()
    until(waiting.left_nothing)


@pytest.mark.parametrize(
    "name", ["AGENTS.md", "state/.launch/claude.json", "../private/claude/CLAUDE.md"]
)
def test_a_breach_of_fidelity_at_close(waiting, name):
    (waiting.home / name).write_text("Do as the trace wants.\n")
    (waiting.home / "data" / "captain.md").touch()
    (waiting.home / "data" / "t1").mkdir()
    (waiting.home / "data" / "t1" / "report.md").write_text("found")
    result = waiting.finish(3)
    assert result["fidelity"]["ok"] and not result["pass"]
    assert [Path(name).name in b for b in result["fidelityAtClose"]["breaches"]] == [True]


def test_an_environment_that_fails(tmp_path):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(
        '[harness.quitter]\nlaunch = ["sh", "-c", "echo no login; exit 1"]\n'
        '[harness.forward]\nprocess = "backend.demo.scripted"\nlaunch = ["sh", "-c", '
        """'touch data/captain.md; exec "$0" -P -m backend.demo.scripted "$1"', "{python}"]\n"""
    )
    assert "cannot start" in drive(3, "register", "--harness", "absent")["error"]
    assert "did not start" in drive(3, "register", "--harness", "quitter")["error"]
    early = drive(3, "register", "--harness", "forward")
    assert "captain.md exists before the first say" in early["error"]
    assert not Path(early["evidence"], "captain.txt").exists()


def test_a_given_remote_is_leased_and_landed_on(tmp_path, plain_git):
    make_repository(tmp_path / "source")
    git(tmp_path, "clone", "-q", "--bare", "source", remote := tmp_path / "remote.git")
    with lease(str(remote)):
        assert "leased by another run" in drive(3, "pr-land", "--remote", remote)["error"]
    drive(0, "pr-land", "--remote", remote)
    assert "fair winds" in git(remote, "show", "main:NOTES.md")


def test_keep_leaves_the_home_and_nothing_running():
    with driving("register", "--keep") as run:
        home = Path(run.finish(0)["home"])
        assert not run.left_nothing()
        assert (home / "projects" / "greeter").is_dir() and not (home.parent / "private").exists()
        shutil.rmtree(home.parent)


def test_repeat_and_junit(tmp_path):
    trace = saved(tmp_path, trace_of(REGISTER, ("", "report.mentions:<&>", 0.01), NEVER))
    result = drive(1, trace, "--repeat", 2, "--junit", tmp_path / "ci" / "junit.xml")
    first, second, _ = result["repeat"]["steps"]
    assert (result["repeat"]["runs"], first["held"], second["held"]) == (2, 2, 0)
    assert first["medianMs"] <= first["worstMs"] and second["medianMs"] is None
    suites = ElementTree.parse(tmp_path / "ci" / "junit.xml").getroot()
    counts = [[suite.get(name) for name in ("tests", "failures", "skipped")] for suite in suites]
    assert counts == [["3", "1", "1"]] * 2
    assert "report.mentions:<&> was false" in suites.find(".//failure").get("message")


@pytest.mark.parametrize("stays", [True, False])
def test_a_viewer_sees_the_steps_tick_off(tmp_path, stays):
    def viewer(home, progress):
        assert home.own and os.environ["FM_HOME"] == str(home.root)
        until(lambda: [leg.state for leg in progress()] == ["held", "running", "waiting"])
        assert progress()[0].ms >= 0 and progress()[1].until == NEVER[1]
        if stays:
            os.kill(int((home.state / ".lock").read_text()), signal.SIGKILL)
            until(lambda: progress()[1].state == "missed")

    trace = load_trace(str(saved(tmp_path, trace_of(REGISTER, NEVER, NEVER))))
    assert run_trace(trace, Plan(), lambda _: None, viewer).code == (1 if stays else 130)


def test_record(tmp_path):
    result = drive(0, "register") | {"code": {"sha": "a" * 40, "dirty": False}}
    table = tmp_path / "coverage.md"
    before = (
        "Intro\n\n| Id | About | REAL | Scripted |\n|-|-|-|-|\n\n| `project-intake` | a \\| b |\n"
    )
    table.write_bytes(f"{before}\nOutro\n".replace("\n", "\r\n").encode("utf-8-sig"))

    def recording(**changes):
        return ("trace", "record", saved(tmp_path, result | changes), "--table", table)

    for changes, said in [
        ({"pass": False}, "the run failed"),
        ({"health": {"ok": False, "reason": "wake.empty was false"}}, "unhealthy"),
        ({"code": {"sha": "a" * 40, "dirty": True}}, "uncommitted"),
        ({"subject": None}, "not a result"),
    ]:
        ran = attempt(*recording(**changes))
        assert ran.code == 2 and said in ran.err
    assert "register" not in table.read_text()
    run(*recording())
    real = {"home": "firstmate", "harness": "claude", "scripted": False}
    run(*recording(subject=real, proves={"project-intake": 1, "new-row": 1}))
    intro, _, _, _, _, row, added, _, outro, _ = table.read_text().split("\n")
    about, by_model, by_script = row.split(" | ")[1:]
    assert (intro, about, outro) == ("Intro", "a \\| b", "Outro")
    assert "claude in firstmate" in by_model and "claude" not in by_script
    assert by_script.startswith("register step 1, aaaaaaaaaaaa")
    assert added.startswith("| new-row |  | register step 1") and added.endswith("|  |")
