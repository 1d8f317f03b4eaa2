"""Each recorded home, rebuilt with real panes and processes, reads as firstmate read it."""

import json
import os
import shutil

import pytest

from backend.core.processes import identity
from backend.fleet.reader import read_fleet
from backend.fleet.report import status_json
from backend.home.wakes import deduplicated
from tests.support.fleet import RECORDINGS

HOMES = sorted(path.name for path in (RECORDINGS / "homes").iterdir())
CLOSED_WINDOW = {"state": "unknown", "source": "none"}


def rebuild(name, fleet):
    """Copy a recording into the fleet's home, make its world, and return its answers."""
    source, root = RECORDINGS / "homes" / name, fleet.home.root

    def moved(text):
        text = text.replace("/home/captain/firstmate", str(root))
        return text.replace("/home/captain", str(fleet.scratch))

    expected = json.loads(moved((source / "expected.json").read_text(encoding="utf-8")))
    shutil.rmtree(root)
    shutil.copytree(source, root)
    for path in root.rglob("*"):
        if path.is_file():
            path.write_text(moved(path.read_text(encoding="utf-8")), encoding="utf-8")
    world = expected["world"]
    for folder in world["existing_dirs"]:
        os.makedirs(folder)
    for target, program in world["tmux_windows"].items():
        session, window = target.split(":")
        if program == "bash":
            fleet.window(window, "exec bash --norc", session=session)
            continue
        agent = fleet.agent(window, harness=program, session=session)
        if window == "bridge":
            (root / "state/.lock").write_text(agent.ask("#{pane_pid}\n"))
    if world["session_lock"] == "stale":
        (root / "state/.lock").write_text("2147483646\n")
    for path, omitted in expected["omitted"].items():
        if "symlink_to" not in omitted:
            (root / path).write_text("#!/bin/sh\n")
            continue
        os.mkdir(omitted["symlink_to"])
        (root / path).symlink_to(omitted["symlink_to"])
        live = {"pid": f"{os.getpid()}\n", "pid-identity": f"{identity(os.getpid())}\n"}
        for file, text in {**omitted["files"], **live}.items():
            (root / path / file).write_text(text)
    for path, time in expected["mtimes"].items():
        os.utime(root / path, (time, time))
    return expected


def depart(expected):
    """Apply the cases in which firstmate itself is wrong."""
    for task in expected["tasks"]:
        if task.get("agent_state") == "missing":
            task["endpoint_exists"] = False
            if task["current_state"]["state"] == "working":
                gone = f"backend target gone: {task['target']}"
                task["current_state"] = {**CLOSED_WINDOW, "detail": gone}
    for row in expected["backlog"]:
        for unread in ("current_role", "deferred_marker"):
            row.pop(unread, None)
        if row.get("id") == "pick-engine":
            row["hold_reason"] = "Postgres or SQLite, see the report"
    return expected


def as_recorded(order, row):
    if not row.id:
        return {"order": order, "state": row.state, "structured": False, "raw": row.raw}
    fields = {**row._asdict(), "order": order, "structured": True}
    fields["completion"] = row.completion and {"verb": row.completion[0], "date": row.completion[1]}
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in fields.items()
        if key not in ("raw", "line") and value not in ("", (), None)
    }


@pytest.mark.parametrize("name", HOMES)
def test_recorded_home(name, fleet, monkeypatch):
    expected = depart(rebuild(name, fleet))

    def read():
        return read_fleet(fleet.home, fleet.tmux, lambda: expected["now"])

    snapshot = read()
    report = status_json(snapshot, expected["now"])
    assert report["problems"] == []
    assert [task["id"] for task in report["tasks"]] == [task["id"] for task in expected["tasks"]]
    for ours, theirs in zip(report["tasks"], expected["tasks"], strict=True):
        shared = ours.keys() & theirs.keys()
        assert {key: ours[key] for key in shared} == {key: theirs[key] for key in shared}
        assert ours["open_decisions"] == expected["open_decisions_fold"].get(ours["id"], [])
        meta = snapshot.tasks[ours["id"]].meta
        assert meta.projects == theirs["secondmate_projects"]
        assert meta.remote_host == (theirs["remote"] or {}).get("host", "")
        assert fleet.home.report(ours["id"]).exists() == theirs["report_present"]

    questions = {(need.task, need.key) for need in snapshot.needs}
    for task_id, decisions in expected["open_decisions_fold"].items():
        for decision in decisions:
            assert (task_id, decision["key"].removeprefix("pending-reply-")) in questions

    rows = [as_recorded(order, row) for order, row in enumerate(snapshot.backlog, 1)]
    assert rows == expected["backlog"]
    assert {
        project.name: {"mode": project.mode, "yolo": "on" if project.yolo else "off"}
        for project in snapshot.projects.values()
    } == expected["projects"]
    assert [mate._asdict() for mate in snapshot.secondmates.values()] == expected["secondmates"]
    assert {request.corr for request in snapshot.requests} == expected["pending_replies"].keys()
    for request in snapshot.requests:
        assert expected["pending_replies"][request.corr].items() <= request.record.fields.items()
    wakes = [wake._asdict() for wake in deduplicated(snapshot.wakes)]
    assert wakes == expected["wake_queue_deduped"]
    assert list(snapshot.unhandled_events) == expected["unhandled_process_events"]

    world, guard = expected["world"], expected["guard"]
    assert snapshot.first_mate.lock == world["session_lock"]
    assert (report["first_mate"] or {}).get("harness") == world["primary_harness"]
    assert snapshot.watcher.needed == guard["supervision_needed"]
    assert len(snapshot.event_sources) == guard["event_sources"]
    for model in ("autoarm", "extension", "persistent"):
        monkeypatch.setenv("FM_SUPERVISION_MODEL", model)
        watcher = read().watcher
        assert {"watcher_down": watcher.down, "reason": watcher.reason or None} == guard[model]
