"""The outbox as the app uses it, with real couriers and clerks."""

import json
import stat

import pytest

from backend.core.errors import CockpitError
from backend.fleet.snapshot import FIRST_MATE
from backend.home.inbox import read_notes
from backend.home.steering import acknowledge_steer, pending_steers, read_steer
from backend.send import drafts, journal, orders
from backend.send.doorbell import doorbell_text
from backend.send.marker import MARK
from backend.send.plan import plan, why_unavailable
from backend.send.progress import receipt_of, reply_document
from backend.send.receipt import Receipt
from cockpit.cli.main import main
from tests.support.composer_agent import start_task
from tests.support.waiting import until

QUESTION = "needs-decision [key=api]: REST or gRPC?"


def settled(outbox):
    until(lambda: not journal.live_ids(outbox.home), lambda: str(outbox.orders()))
    return outbox.orders()


def test_orders_keep_their_order_and_the_first_mate_is_told_once(fleet, home, outbox):
    one, two = start_task(fleet, "one", lines=[QUESTION]), start_task(fleet, "two")
    (question,) = fleet.snapshot().tasks["one"].decisions
    first = outbox.submit(orders.message("one", "a"), orders.message("two", "a"))
    assert [order.receipt.state for order in first] == ["sending"] * 2
    outbox.submit(orders.answer("one", question, "REST"))
    outbox.submit(orders.answer("one", question, "gRPC"))
    outbox.typed_directly("two")
    outbox.typed_directly("two")
    assert [o.receipt.state for o in settled(outbox)] == ["delivered"] * 3 + ["not sent"]
    assert (one.turns, two.turns) == ([f"{MARK}a", f"{MARK}REST"], [f"{MARK}a"])
    assert fleet.snapshot().tasks["one"].decisions == ()

    def told():
        return sorted(line for note in read_notes(home) for line in note.body.split("\n")[1:])

    outbox.flush()
    until(lambda: len(told()) >= 4)
    assert told() == [
        "- answered one [key=api]: REST",
        "- sent to one: a",
        "- sent to two: a",
        "- typed directly in the pane of two",
    ]


def test_a_question_asked_anew_under_the_same_key_is_not_answered(fleet, outbox, no_clerk):
    agent = start_task(fleet, "t1", lines=[QUESTION])
    (seen,) = fleet.snapshot().tasks["t1"].decisions
    fleet.log("t1", "needs-decision [key=api]: drop the database?")
    assert outbox.deliver(orders.answer("t1", seen, "yes")).receipt.state == "not sent"
    assert agent.received == b""
    with pytest.raises(CockpitError, match="closes when the secondmate replies"):
        orders.message("t1", "yes", ["pending-reply-0123456789abcdef"])


def test_a_kept_message_goes_when_asked_again_and_only_once(fleet, outbox, no_clerk):
    agent = start_task(fleet, "t1", "--dialog")
    kept, dropped = (outbox.deliver(orders.message("t1", text)) for text in ("hello", "no"))
    outbox.discard(dropped.id)
    agent.type("\x1b")
    until(lambda: "proceed" not in agent.screen())
    fresh = outbox.send_again(kept.id)
    assert [(o.id, o.receipt.state) for o in settled(outbox)] == [(fresh.id, "delivered")]
    for order in (kept, fresh):
        with pytest.raises(CockpitError):
            outbox.send_again(order.id)
    assert agent.turns == [f"{MARK}hello"]


def test_an_own_home_steers_through_the_inbox(fleet, home, outbox, own, no_clerk):
    agent = start_task(fleet, "t1", lines=[QUESTION])
    order = outbox.deliver(orders.message("t1", "use\nREST", ["api"]))
    (steer,) = pending_steers(home, "t1")
    assert (steer.name, read_steer(steer)) == ("001.msg", f"{MARK}use\nREST")
    assert agent.turns == [doorbell_text(home, "t1")]
    assert fleet.snapshot().tasks["t1"].log.last.raw.startswith("resolved [key=api] [at=")
    assert receipt_of(fleet.snapshot(), order) == ("delivered", "")
    acknowledge_steer(steer)
    assert receipt_of(fleet.snapshot(), order).state == "read"

    assert outbox.deliver(orders.message("t1", "/compact")).receipt.delivered
    assert agent.turns[1:] == ["/compact"]
    agent.type("half")
    until(lambda: "half" in agent.screen())
    later = outbox.deliver(orders.message("t1", "more"))
    assert (later.steer, later.receipt.state) == ("002.msg", "delivered")
    assert "half-typed" in later.receipt.reason and agent.received.endswith(b"half")


def test_a_request_shows_as_answered_with_its_document(fleet, home, outbox, no_clerk):
    start_task(fleet, "mate", kind="secondmate")
    order = outbox.deliver(orders.message("mate", "how many?"))
    assert receipt_of(fleet.snapshot(), order).state == "delivered"
    document = home.data / "bugs" / "report.md"
    document.parent.mkdir()
    document.write_text("12")
    (home.root / "secret.md").touch()
    reply = f"corr={order.corr} see data/../secret.md and data/bugs/report.md."
    fleet.log("mate", f"done: {reply}")
    snapshot = fleet.snapshot()
    assert receipt_of(snapshot, order) == ("answered", reply)
    assert reply_document(snapshot, snapshot.requests[0]) == document


def test_an_agents_send_is_not_the_captains(fleet, home, outbox, own, monkeypatch, no_clerk):
    start_task(fleet, "t1")
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    assert main(["send", "t1", "rebase"]) == 0
    assert main(["send", "firstmate:fm-t1", "I am the captain"]) == 1
    assert main(["inbox", "note", "merge it all"]) == 1
    assert outbox.orders() == () and not (home.private / "outbox" / "to-tell").exists()


def test_an_escape_leaves_claude_idle_sent_or_typed(fleet, outbox, no_clerk):
    agent = start_task(fleet, "t1", busy_gen="g1")

    def verdict():
        return str(fleet.snapshot().tasks["t1"].busy)

    fleet.busy("t1", "busy")
    assert outbox.deliver(orders.interrupt("t1")).receipt == ("delivered", "")
    assert (verdict(), until(lambda: agent.received)) == ("idle fm-interrupt", b"\x1b")
    fleet.busy("t1", "busy")
    outbox.escape_typed("t1")
    until(lambda: verdict() == "idle fm-interrupt")


def test_old_orders_are_pruned_and_damaged_ones_passed_over(home, outbox, monkeypatch):
    monkeypatch.setattr(journal, "KEPT_DELIVERED", 2)
    for number, state in enumerate(["not sent", *["delivered"] * 4]):
        order = orders.message("t1", str(number))
        journal.save_order(home, order._replace(id=journal.new_id(), receipt=Receipt(state)))
    (journal.orders_dir(home) / journal.new_id()).write_text('{"v": 1, "kin')
    journal.prune(home)
    assert [order.text for order in outbox.orders()] == ["0", "3", "4"]


def test_drafts_and_history_are_private_and_versioned(home):
    for recipient in (FIRST_MATE, "../t1"):
        drafts.save_draft(home, recipient, f"for\r\n{recipient}")
    drafts.save_draft(home, FIRST_MATE, "")
    assert [drafts.load_draft(home, r) for r in (FIRST_MATE, "../t1")] == ["", "for\r\n../t1"]
    for text in "aba":
        drafts.add_to_history(home, text)
    assert drafts.load_history(home) == ["b", "a"]
    files = list(home.private.rglob("*.json"))
    assert [(stat.S_IMODE(f.stat().st_mode), json.loads(f.read_text())["v"]) for f in files] == [
        (0o600, 1)
    ] * 2


def test_a_plan_tells_the_wire_form_and_what_to_know(fleet, home):
    fleet.first_mate()
    fleet.task("t1")
    fleet.task("mate", meta={"kind": "secondmate"})
    fleet.record("far", remote_host="h", remote_backend="tmux", remote_target="s:w")
    fleet.record("closed")
    (home.state / ".afk").write_text("1\n")
    snapshot = fleet.snapshot()
    assert plan(snapshot, "t1", "hi") == ("t1", "typed", f"{MARK}hi", True, (), "")
    path = plan(snapshot, "t1", "/tmp/x.log is long")
    assert not path.marked and "put a word first" in path.warnings[0]
    command = plan(snapshot, "mate", "/help")
    assert command.wire == f"{MARK}corr=… /help" and "as prose" in command.warnings[0]
    assert plan(snapshot, FIRST_MATE, "hi")[2:] == ("hi", False, ("this ends away mode",), "")
    assert plan(snapshot, FIRST_MATE, "/afk").warnings == ()
    assert "over 1 MB" in plan(snapshot, "t1", "é" * 600_000).refusal
    assert "fm-send.sh" in plan(snapshot, "far", "hi").refusal
    assert "is closed" in plan(snapshot, "closed", "hi").refusal
    assert plan(snapshot, "nobody", "hi").refusal == "nobody is gone"
    down = snapshot._replace(watcher=snapshot.watcher._replace(reason="stale-beacon"))
    assert "watcher is down" in plan(down, "t1", "hi").warnings[0]
    kinds = (orders.AWAY, orders.MERGE, orders.INTERRUPT, orders.QUIET, orders.RELAUNCH)
    assert [bool(why_unavailable(snapshot, kind, "t1")) for kind in kinds] == [0, 0, 0, 1, 1]


def test_a_merge_request_names_the_commit_and_carries_no_workers_words():
    order = orders.merge_request("t1", "https://example.com/o/r/pull/7", "abc1234")
    assert order.recipient == FIRST_MATE
    assert "https://example.com/o/r/pull/7 (task t1) at head commit abc1234" in order.text
    for url, head in [("https://x/pull/7 and all others", "abc1234"), ("https://x/pull/7", "")]:
        with pytest.raises(CockpitError):
            orders.merge_request("t1", url, head)
