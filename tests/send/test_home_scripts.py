"""What goes through a home's own scripts, played here by stand-ins that record their arguments."""

import pytest

from backend.home.inbox import read_notes
from backend.send import orders
from backend.send.marker import MARK
from tests.support.composer_agent import start_task

pytestmark = pytest.mark.usefixtures("no_clerk")

BACKLOG = """## Queued
- [ ] pick - Pick one (hold: A or B?) (hold-kind: captain)
- [ ] work - Migrate (kind: ship) (hold: needs a window) (hold-kind: captain)
- [ ] free - Not held
"""


@pytest.mark.parametrize(
    ("code", "said", "state"),
    [
        (0, "WARNING: watcher still down", "delivered"),
        (1, "error: text not sent to x", "not sent"),
        (1, "error: delivered, but the key is open - do not resend", "delivered"),
        (1, "error: delivery to remote is unknown; do not resend", "unconfirmed"),
        (1, "error: text not submitted (delivery unconfirmed)", "unconfirmed"),
        (3, "still pending", "unconfirmed"),
        (6, "leased", "not sent"),
        (137, "", "unconfirmed"),
    ],
)
def test_exit_codes_become_honest_receipts(fleet, outbox, install, code, said, state):
    fleet.record("t1", backend="herdr")
    arguments = install("fm-send.sh", f"echo '{said}' >&2; exit {code}")
    assert outbox.deliver(orders.message("t1", "$(hello)")).receipt.state == state
    assert arguments() == ["t1", f"{MARK}$(hello)"]


def test_a_home_with_the_steering_inbox_is_sent_to_by_its_script(fleet, home, outbox, install):
    agent = start_task(fleet, "t1", "--dialog", lines=["blocked [key=k]: token?"])
    install("fm-task-inbox-lib.sh")
    arguments = install(
        "fm-send.sh",
        'mkdir state/t1.inbox; printf "at=x\\n--\\n%s" "$4" > state/t1.inbox/001.msg\n'
        'tmux list-windows -a -F "#W" > "$FM_HOME/windows"',
    )
    for refused in (orders.message("t1", "/help"), orders.message("t1", "x" * 200_000)):
        assert (outbox.deliver(refused).receipt.state, arguments()) == ("not sent", None)
    order = outbox.deliver(orders.message("t1", "in the vault", ["k"]))
    assert (order.receipt.state, order.steer) == ("delivered", "001.msg")
    assert arguments() == ["t1", "--resolve-key", "k", f"{MARK}in the vault"]
    assert (home.root / "windows").read_text() == "fm-t1\n"
    assert agent.received == b""


def test_holds_are_answered_released_and_put_off(home, outbox, install):
    (home.data / "backlog.md").write_text(BACKLOG)
    arguments = install("fm-captain-hold.sh", '[ "$1" = hold ] || cat "$4" > decision')
    for refused in (orders.answer_hold("work", "yes"), orders.release_hold("free")):
        assert (outbox.deliver(refused).receipt.state, arguments()) == ("not sent", None)
    assert outbox.deliver(orders.answer_hold("pick", "A\nand soon")).receipt.delivered
    assert arguments()[:3] == ["answer", "pick", "--decision-file"] and len(arguments()) == 4
    assert (home.root / "decision").read_text() == "A\nand soon"
    assert outbox.deliver(orders.release_hold("work")).receipt.delivered
    assert arguments()[-1] == "--release"
    assert outbox.deliver(orders.defer_hold("pick", "2027-03-01", "A (or B)")).receipt.delivered
    assert arguments() == ["hold", "pick", "--reason", "A [or B]", "--until", "2027-03-01"]


def test_interrupt_and_relaunch(fleet, outbox, install):
    fleet.task("t1")
    arguments = install("fm-control.sh")
    assert outbox.deliver(orders.interrupt("t1")).receipt.delivered
    assert arguments() == ["t1", "interrupt"]
    assert outbox.deliver(orders.relaunch("t1", "it hung")).receipt.delivered
    assert arguments() == ["t1", "relaunch", "--note", "it hung"]


@pytest.mark.parametrize("takes", ["--request-id", "no options"])
def test_a_note_goes_through_the_homes_inbox_script(home, outbox, install, takes):
    save = '{ printf "id=1-a\\nrequest_id=%s\\n--\\n" "$3"; cat; } > state/inbox/1-a.note'
    arguments = install("fm-inbox.sh", f"# {takes}\nmkdir state/inbox; {save}")
    order = outbox.deliver(orders.note("--json is slow", "r1"))
    assert (order.receipt.state, order.note_id) == ("delivered", "1-a")
    assert arguments() == ["note", *([takes, "r1"] if takes[0] == "-" else []), "-"]
    assert [note.body for note in read_notes(home)] == ["--json is slow"]


def test_an_own_homes_holds_go_through_our_own_command(fleet, home, outbox, own):
    (home.data / "backlog.md").write_text(BACKLOG)
    for order in (
        orders.defer_hold("pick", "2099-01-01", "-A or B?"),
        orders.release_hold("work"),
        orders.answer_hold("pick", "A"),
    ):
        assert outbox.deliver(order).receipt == ("delivered", "")
    rows = {row.id: row for row in fleet.snapshot().backlog}
    assert (rows["pick"].state, rows["work"].state, rows["work"].hold_kind) == (
        "done",
        "queued",
        "",
    )
