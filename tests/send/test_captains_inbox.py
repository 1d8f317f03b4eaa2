from concurrent.futures import ThreadPoolExecutor

import pytest

from backend.home.inbox import read_notes
from backend.home.wakes import queue_path
from backend.send import orders
from backend.send.progress import note_state, receipt_of, why_notes_wait
from cockpit.cli.main import main
from tests.support.fleet import cockpit
from tests.support.waiting import until


def test_a_note_is_one_wake_that_says_where_it_is_and_no_key(fleet, home):
    mate = fleet.first_mate()
    run = cockpit("inbox", "note", "-", input="look at\tthe import\n--\ntomorrow\n")
    (note,), (wake,) = read_notes(home), fleet.snapshot().wakes
    assert (run.returncode, run.stdout) == (0, f"queued {note.id}\n")
    assert note.body == "look at\tthe import\n--\ntomorrow"
    assert (wake.kind, wake.key) == ("check", f"inbox:{note.id}")
    assert wake.payload.startswith(f"check: captain inbox note {note.id} - look at the import")
    assert f"{home.state}/inbox/{note.id}.note" in wake.payload
    assert mate.received == b""
    assert note_state(fleet.snapshot(), note) == "queued"
    assert "next turn" in why_notes_wait(fleet.snapshot())
    queue_path(home).write_text("")
    assert note_state(fleet.snapshot(), note) == "picked up"


@pytest.mark.parametrize("retry", ["the same words", "send again"])
def test_s7_saved_but_not_announced_ends_as_one_note_and_one_wake(fleet, outbox, capsys, retry):
    queue_path(fleet.home).mkdir()
    assert main(["inbox", "note", "slow import"]) == 3
    assert "saved but not announced" in capsys.readouterr().err
    assert [note.state for note in read_notes(fleet.home)] == ["not announced"]
    queue_path(fleet.home).rmdir()
    if retry == "send again":
        fresh = outbox.send_again(outbox.orders()[0].id)
        until(lambda: outbox.get(fresh.id).receipt.delivered)
    else:
        assert main(["inbox", "note", "slow import"]) == 0
    assert [note.state for note in read_notes(fleet.home)] == ["queued"]
    assert len(fleet.snapshot().wakes) == 1


def test_one_request_id_is_one_note_even_in_a_race(fleet, outbox, no_clerk):
    with ThreadPoolExecutor() as pool:
        sent = list(pool.map(outbox.deliver, [orders.note("once", "r1")] * 4))
    assert {order.note_id for order in sent} == {note.id for note in read_notes(fleet.home)}
    assert len(read_notes(fleet.home)) == len(fleet.snapshot().wakes) == 1


def test_an_own_homes_first_mate_lists_picks_up_and_replies(fleet, outbox, own, capsys, no_clerk):
    first, second = (outbox.deliver(orders.note(text)) for text in ("one", "two"))
    assert main(["inbox", "list"]) == 0
    assert f"--- note {first.note_id} (text)\none\n" in capsys.readouterr().out
    assert main(["inbox", "ack", first.note_id]) == 0
    assert main(["inbox", "reply", second.note_id, "on it"]) == 0
    assert main(["inbox", "reply", second.note_id, "twice"]) == 1
    assert main(["inbox", "ack", "../x"]) == 1
    notes, snapshot = read_notes(fleet.home), fleet.snapshot()
    receipts = [receipt_of(snapshot, order, notes) for order in (first, second)]
    assert receipts == [("read", ""), ("answered", "on it")]
    capsys.readouterr()
    assert main(["inbox", "status"]) == 0
    shown = capsys.readouterr().out
    assert all(
        words in shown for words in ("picked up", "reply: on it", "no first mate is running")
    )


def test_a_firstmate_home_keeps_its_own_acknowledgements(capsys):
    assert main(["inbox", "list"]) == 1
    assert "its own scripts" in capsys.readouterr().err
