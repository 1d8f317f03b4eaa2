"""Whatever goes wrong around a send, it reaches only its recipient and its receipt is true."""

import os
import signal
import time

import psutil
import pytest

from backend.core.errors import Unreadable
from backend.core.screen.composer import read_composer
from backend.home.steering import acknowledge_steer, read_steer, write_steer
from backend.send import journal, orders, typed
from backend.send.marker import MARK, SEPARATOR
from backend.send.outbox import Outbox
from backend.send.scripts import Outcome, send_receipt
from tests.support import composer_agent
from tests.support.composer_agent import start_agent, start_task
from tests.support.fleet import cockpit
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("no_clerk")


def fail(error):
    def failing(*_, **__):
        raise error

    return failing


@pytest.mark.parametrize("gone", ["fm-api", "first-mate"])
def test_s29_an_order_for_a_task_that_has_gone_reaches_no_namesake(fleet, outbox, gone):
    others = [start_task(fleet, "api"), fleet.first_mate()]
    for order in (orders.message(gone, "hello"), orders.keypress(gone, "Enter")):
        assert f"not sent: there is no task {gone}" in str(outbox.deliver(order).receipt)
    assert [other.received for other in others] == [b"", b""]


def test_s3_an_agent_that_exits_as_it_is_typed_to_leaves_its_shell_no_enter(
    fleet, outbox, monkeypatch
):
    program = fleet.program("claude", composer_agent.__file__, fleet.scratch / "files")
    pane, paste = fleet.window("fm-t1", "exec env PS1='$ ' sh"), typed.paste
    fleet.record("t1")
    fleet.server.run("send-keys", "-t", pane, f"{program}; stty sane", "Enter")
    until(lambda: "stand-in" in fleet.server.run("capture-pane", "-p", "-t", pane))

    def exit_then_paste(*arguments, **options):
        shell = fleet.server.run("display-message", "-p", "-t", pane, "#{pane_pid}")
        psutil.Process(int(shell)).children()[0].send_signal(signal.SIGKILL)
        until(lambda: "$" in fleet.server.run("capture-pane", "-p", "-t", pane))
        paste(*arguments, **options)

    monkeypatch.setattr(typed, "paste", exit_then_paste)
    receipt = outbox.deliver(orders.message("t1", f"x; touch {fleet.scratch}/oops; x")).receipt
    assert receipt.state == "unconfirmed" and "the agent is gone" in receipt.reason
    assert not (fleet.scratch / "oops").exists()


def test_another_tasks_damaged_record_stops_no_send(fleet, home, outbox):
    agent = start_agent(fleet, "side")
    os.mkfifo(home.task_file("bad", "meta"))
    assert outbox.deliver(orders.message("firstmate:side", "hello")).receipt.delivered
    assert agent.turns == ["hello"]


@pytest.mark.parametrize("words", [("send", "t1"), ("inbox", "note")])
def test_a_receipt_that_cannot_be_printed_still_exits_0(fleet, words):
    start_task(fleet, "t1")
    with open(os.devnull) as unwritable:
        done = cockpit(*words, "hello", capture_output=False, stdout=unwritable, stderr=unwritable)
    assert done.returncode == 0


def test_trouble_after_an_order_has_left_is_no_error(fleet, outbox, monkeypatch):
    agent = start_task(fleet, "t1")
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "resume", fail(OSError("no more processes")))
        patch.setattr(journal, "prune", fail(Unreadable(fleet.scratch, "input/output error")))
        outbox.submit(orders.message("t1", "one"))
        assert outbox.deliver(orders.message("t1", "two")).receipt.delivered
    assert agent.turns == [f"{MARK}one", f"{MARK}two"]


def test_a_crash_while_sending_again_leaves_nothing_to_send_twice(fleet, outbox, monkeypatch):
    kept = outbox.deliver(orders.message("t1", "hello"))
    agent = start_task(fleet, "t1")
    monkeypatch.setattr(Outbox, "discard", fail(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        outbox.send_again(kept.id)
    until(lambda: [order.receipt.state for order in outbox.orders()] == ["delivered"])
    assert agent.turns == [f"{MARK}hello"]


def test_orders_keep_their_order_when_the_clock_is_set_back(outbox, monkeypatch):
    outbox.deliver(orders.note("one"))
    monkeypatch.setattr(time, "time_ns", lambda: 1 << 60)
    outbox.deliver(orders.note("two"))
    assert [order.text for order in outbox.orders()] == ["one", "two"]


def test_a_long_complaint_that_ends_in_do_not_resend_is_a_delivery():
    said = f"error: the answer was delivered, but {'/deep' * 200} is shut - do not resend it."
    assert send_receipt(Outcome(1, "", said)).delivered


def test_an_instruction_is_found_though_the_worker_has_just_moved_it(fleet, home):
    fleet.record("t1")
    acknowledge_steer(steer := write_steer(home, "t1", "hello"))
    assert read_steer(steer) == "hello"


@pytest.mark.parametrize(
    "rows",
    [
        ["─" * 30, f"❯ {SEPARATOR}", "─" * 30],
        ["─" * 30, f"❯{SEPARATOR} \x1b[2mTry this\x1b[0m", "─" * 30],
        ["─" * 30, SEPARATOR, "─" * 30],
        ["┃", f"┃  {SEPARATOR}", "┃  Build · a model", "╹"],
        ["┃", f"┃  {SEPARATOR}Ask anything...", "┃  Build · a model", "╹"],
    ],
)
def test_a_composer_that_holds_only_the_invisible_mark_is_empty(rows):
    assert read_composer(rows, 1, "pi")[:2] == ("empty", "")
    assert read_composer([row.replace(SEPARATOR, f"{SEPARATOR}x") for row in rows], 1, "pi").draft
