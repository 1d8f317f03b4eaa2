"""Every recorded send, through the command line, against real tmux."""

import json
import time
from types import SimpleNamespace

import pytest

from backend.home import replies
from backend.send import typed
from cockpit.cli.main import main
from tests.support.composer_agent import start_agent
from tests.support.fleet import RECORDINGS
from tests.support.waiting import until

CASES = json.loads((RECORDINGS / "send-vectors.json").read_bytes())["cases"]
PANES = {
    "idle": [],
    "idle, ignores Enter": ["--ignore-enters=9"],
    "busy, keeps the text after Enter": ["--ignore-enters=9", "--busy"],
    "modal dialog, no composer": ["--dialog"],
    "busy, accepts Enter": ["--busy", "--no-glyph"],
}
DEPARTURES = {
    # Exit 1 means that nothing was typed, and an unconfirmed request keeps its record.
    "enter-swallowed": {"exit": 3},
    "enter-swallowed-resolve": {"exit": 3},
    "enter-swallowed-secondmate": {"exit": 3, "pending_reply_created": True},
    "dialog-open": {"pane_received": "", "settle": None},
    # The text is seen to enter the composer and leave it.
    "busy-pi": {"exit": 0},
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_send_vector(case, fleet, home, no_clerk, monkeypatch, request):
    expect = {**case["expect"], **DEPARTURES.get(case["name"], {})}
    if "firstmate_defect" in case:
        expect |= {"exit": 0, "pane_received": f"{expect['typed']}\r"}
    options = PANES[case.get("pane", "idle")]
    if "--ignore-enters=9" in options:
        request.getfixturevalue("impatient")
    harness = case["metas"].get("t1", "harness=claude").partition("harness=")[2].split()[0]
    agent = start_agent(fleet, "fm-t1", "--no-bracketed-paste", *options, harness=harness)
    for task_id, text in case["metas"].items():
        home.task_file(task_id, "meta").write_text(text)
    log = home.task_file("t1", "status")
    log.write_text(case.get("status", ""))
    if existing := case.get("existing_pending_reply"):
        replies.create_reply(home, existing["task_id"], existing["corr_id"], "earlier")
    earlier, pauses = set(replies.reply_ids(home)), []

    def pause(seconds):
        pauses.append(seconds)
        time.sleep(min(seconds, 0.01))

    monkeypatch.setattr(typed, "time", SimpleNamespace(sleep=pause, monotonic=time.monotonic))

    text = [] if case["text"] is None else ["--", case["text"]]
    assert main(["send", case["selector"], *case["flags"], *text]) == expect["exit"]

    created = set(replies.reply_ids(home)) - earlier
    assert bool(created) == expect["pending_reply_created"]
    corr = next(iter(created), "")
    wanted = expect["pane_received"].replace("{corr}", corr).encode()
    until(lambda: len(agent.received) >= len(wanted))
    assert agent.received == wanted
    assert (1.2 in pauses) == (expect["settle"] == 1.2)
    assert log.read_text() == case.get("status", "") + expect.get("status_appended", "")
    if created:
        record = replies.read_reply(home, corr)
        delivered = record.epoch("delivered") is not None
        assert (expect.get("pending_reply") or case["upstream_differs"]["pending_reply"]) == {
            "task_id": record.task_id,
            "phase": record.phase,
            "request_summary": record.summary,
            "delivered": delivered,
        }
        assert replies.delivery_file(home, corr).exists() != delivered
