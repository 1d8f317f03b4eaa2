"""Firstmate's own scripts on our records. These run when FIRSTMATE_DIR names a checkout."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from backend.home import replies
from backend.home.inbox import read_notes
from backend.home.locks import locked
from backend.send import orders
from backend.send.marker import MARK
from tests.support.composer_agent import start_task

CHECKOUT = os.environ.get("FIRSTMATE_DIR")
pytestmark = [
    pytest.mark.skipif(not CHECKOUT, reason="set FIRSTMATE_DIR to a firstmate checkout"),
    pytest.mark.usefixtures("no_clerk"),
]


@pytest.fixture
def bash(home):
    shutil.copytree(f"{CHECKOUT}/bin", home.root / "bin")
    libraries = "".join(
        f". bin/fm-{name}-lib.sh\n" for name in ("wake", "classify", "pending-reply")
    )

    def run(script):
        done = subprocess.run(
            ["bash", "-c", libraries + script], cwd=home.root, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_resolves_our_pending_reply(fleet, home, outbox, bash):
    start_task(fleet, "mate", kind="secondmate")
    corr = outbox.deliver(orders.message("mate", "café\thow many?")).corr
    theirs = bash('fm_pending_reply_create "$FM_HOME" "$STATE" mate "café\thow many?"').strip()
    ours, model = (replies.read_reply(home, id_).fields for id_ in (corr, theirs))
    varying = ("corr_id", "created_epoch", "delivered_epoch")
    assert ours | dict.fromkeys(varying) == model | dict.fromkeys(varying)
    fleet.log("mate", f"done: corr={corr} twelve")
    bash(f'fm_pending_reply_try_resolve "$STATE" {corr}')
    assert replies.read_reply(home, corr).phase == "resolved"


def test_its_fold_accepts_our_resolved_lines_among_its_own_appends(fleet, outbox, bash):
    keys = ["a", "b", "c"]
    start_task(fleet, "t1", lines=[f"blocked [key={key}]: which?" for key in (*keys, "left")])
    with ThreadPoolExecutor() as pool:
        noise = 'for n in $(seq 60); do echo "working: $n" >> state/t1.status; sleep 0.005; done'
        appending = pool.submit(bash, noise)
        for key in keys:
            assert outbox.deliver(orders.message("t1", "é\n" * 200, [key])).receipt.delivered
        appending.result()
    assert bash("status_open_decisions state/t1.status").split() == ["left", "blocked", "which?"]


def test_our_wakes_and_its_own_share_the_queue(fleet, home, outbox, bash):
    with ThreadPoolExecutor() as pool:
        loop = "for n in $(seq 10); do fm_wake_append check {0}$n theirs || exit; done"
        theirs = [pool.submit(bash, loop.format(name)) for name in "xy"]
        for number in range(20):
            assert outbox.deliver(orders.note(f"note {number}")).receipt.delivered
        assert [run.result() for run in theirs] == ["", ""]
    assert [int(wake.seq) for wake in fleet.snapshot().wakes] == list(range(1, 41))
    drained = bash("bin/fm-wake-drain.sh")
    assert [drained.count(f"\tinbox:{note.id}\t") for note in read_notes(home)] == [1] * 20


def test_our_locks_and_its_own_exclude_each_other(home, bash):
    counter = home.state / "counter"
    counter.write_text("0")
    loop = """for n in $(seq 15); do
        fm_lock_acquire_wait "$STATE/.test.lock"
        count=$(cat state/counter); echo $((count + 1)) > state/counter
        fm_lock_release "$STATE/.test.lock"
    done"""
    ours = 0
    with ThreadPoolExecutor() as pool:
        theirs = [pool.submit(bash, loop) for _ in range(2)]
        while not all(run.done() for run in theirs):
            with locked(home.state / ".test.lock", timeout=60):
                counter.write_text(str(int(counter.read_text()) + 1))
            ours += 1
            subprocess.run(["sleep", "0.01"])  # Its waiters look only every 0.1 s.
    assert int(counter.read_text()) == 30 + ours


def test_its_busy_reader_accepts_our_interrupt(fleet, outbox, bash):
    generation = bash('bin/fm-busy-event.sh arm "$STATE" t1').strip()
    start_task(fleet, "t1", busy_gen=generation)
    assert outbox.deliver(orders.keypress("t1", "Escape")).receipt == ("delivered", "")
    record = bash('. bin/fm-busy-lib.sh; fm_busy_record_read "$STATE" t1')
    assert record.split()[:2] == ["idle", "fm-interrupt"]


def test_its_send_script_reaches_our_server_and_marks_once(fleet, home, outbox, bash):
    if not (home.root / "bin" / "fm-task-inbox-lib.sh").exists():
        (home.root / "bin" / "fm-task-inbox-lib.sh").touch()  # Makes us use the script.
    agent = start_task(fleet, "t1")
    order = outbox.deliver(orders.message("t1", "hello"))
    assert (order.route, order.receipt.state) == ("script", "delivered"), order.receipt
    assert order.steer or agent.turns == [f"{MARK}hello"]
