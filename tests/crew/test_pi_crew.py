"""The real Pi agent as first mate and as worker, from a request to a landed commit."""

import json
import re

from backend.core.harnesses import harness_table
from backend.core.settings import config_path
from backend.home.meta import task_ids
from tests.crew.own import git, make_repository, run
from tests.support.fleet import cockpit
from tests.support.pi import MockModel, ToolCall, needs_pi, pi_command, text_of
from tests.support.waiting import until


def bash(command):
    return ToolCall("bash", {"command": command})


def model_of_a_crew(request):
    """It knows only what Pi tells it: the charter, the brief, and what commands print."""
    system, last = text_of(request["messages"][0]), request["messages"][-1]
    heard = text_of(last)
    if "Charter of the first mate" in system:
        if source := re.match(r"Add (.*) and greet", heard):
            start = "cockpit task start greet --project shop 'Add greet.sh'"
            return bash(f"cockpit project add shop '{source[1]}' && {start}")
        if "FIRSTMATE_OP: v1 watcher" in heard:
            return bash("cockpit wake drain")
        if ack := re.search(r"cockpit wake ack \d+", heard):
            land = "cockpit task land greet && cockpit task cleanup greet; "
            return bash(land * ("greet.status: done" in heard) + ack[0])
    elif brief := re.search(r"launch-brief: .* Read (.*) and follow it", heard):
        return ToolCall("read", {"path": brief[1]})
    elif "Add greet.sh" in heard and "Who is speaking" in heard:
        return ToolCall("write", {"path": "greet.sh", "content": "echo ahoy\n"})
    elif "wrote" in heard:
        work = "git add . && git commit -qm Greet"
        return bash(f"{work} && cockpit task report done 'ready in branch fm/greet'")
    return "Aye."


@needs_pi
def test_pi_goes_from_request_to_landed_commit(own, tmp_path):
    source, busy_records = make_repository(tmp_path / "source"), []

    def answer(request):
        busy_records.extend(path.read_text() for path in own.home.state.glob("*.busy-state"))
        return model_of_a_crew(request)

    with MockModel(answer) as model:
        shipped = harness_table()["pi"].launch
        launch = pi_command(tmp_path / "pi", model, *shipped[1:])
        config_path().write_text(f"[harness.pi]\nlaunch = {json.dumps(launch)}\n")
        (own.home.config / "harness").write_text("pi\n")
        assert cockpit("up").returncode == 0
        until(lambda: "Aye." in own.screen("first-mate"), lambda: own.screen("first-mate"), 60)
        run("send", "first-mate", f"Add {source} and greet. Land it when it is done.")
        until(
            lambda: own.row("greet") and own.row("greet").state == "done" and not own.wakes(),
            lambda: own.screen("first-mate"),
            90,
        )
        until(lambda: not task_ids(own.home))
    assert git(own.clone, "show", "main:greet.sh") == "echo ahoy"
    assert any("source=pi-ext" in record for record in busy_records)
    assert "the captain" not in (own.home.state / ".watch-deliveries.log").read_text()
