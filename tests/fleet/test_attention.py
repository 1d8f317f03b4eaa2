import pytest

from backend.fleet.attention import Attention, mark_seen, since_you_left
from backend.fleet.snapshot import Server

ELSEWHERE = {"remote_host": "far"}


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def summaries(needs):
    return [need.summary for need in needs]


def test_an_item_is_announced_once_across_restarts(fleet, clock):
    fleet.record("a", "needs-decision: secret plan?", **ELSEWHERE)

    def announced():
        return summaries(Attention(fleet.home, clock=clock).announce(fleet.snapshot()))

    assert announced() == ["secret plan?"]
    fleet.log("a", "working: meanwhile")
    assert announced() == []
    assert "secret" not in (fleet.home.private / "attention.json").read_text()
    fleet.log("a", "needs-decision: another plan?")
    assert announced() == ["another plan?"]


def test_a_flicker_or_an_outage_is_no_news_but_a_return_is(fleet, clock):
    fleet.record("a", "blocked: no key", **ELSEWHERE)
    attention, asking = Attention(fleet.home, clock=clock), fleet.snapshot()
    quiet = asking._replace(needs=())
    assert attention.announce(asking)
    for between, seconds, again in (
        (quiet, 2, False),
        (quiet._replace(server=Server("silent")), 60, False),
        (quiet, 60, True),
    ):
        attention.announce(between)
        clock.now += seconds
        assert bool(attention.announce(asking)) == again


def test_a_snoozed_item_comes_back_when_it_changes_or_is_due(fleet, clock):
    fleet.record("a", "blocked: no key", **ELSEWHERE)
    fleet.record("b", "failed: broke", **ELSEWHERE)
    blocked, failed = fleet.snapshot().needs
    Attention(fleet.home, clock=clock).snooze(blocked)
    Attention(fleet.home, clock=clock).snooze(failed, 60)

    def awake():
        return summaries(Attention(fleet.home, clock=clock).awake(fleet.snapshot().needs))

    assert awake() == []
    clock.now += 61
    assert awake() == ["broke"]
    fleet.log("a", "blocked: still no key")
    assert awake() == ["still no key", "broke"]


def test_read_only_writes_nothing(fleet):
    fleet.record("a", "blocked: no key", **ELSEWHERE)
    attention, snapshot = Attention(fleet.home, read_only=True), fleet.snapshot()
    assert attention.announce(snapshot)
    assert not attention.announce(snapshot)
    assert not fleet.home.private.exists()


@pytest.mark.parametrize("text", ["", "[]", '{"marks": 1}', '{"marks": {"x": [1]}, "at": "x"}'])
def test_damaged_memory_hides_nothing(fleet, text):
    fleet.record("a", "blocked: no key", **ELSEWHERE)
    fleet.home.private.mkdir(parents=True)
    for name in ("attention.json", "seen.json"):
        (fleet.home.private / name).write_text(text)
    assert summaries(Attention(fleet.home).announce(fleet.snapshot())) == ["no key"]
    assert not since_you_left(fleet.snapshot())


def test_since_you_left(fleet):
    for task_id in ("old", "ships", "breaks", "asks", "lands"):
        fleet.record(task_id, "done: long ago" if task_id == "old" else "working: x", **ELSEWHERE)
    assert not since_you_left(fleet.snapshot())
    mark_seen(fleet.snapshot(), 1234)
    assert not since_you_left(fleet.snapshot())
    fleet.log("ships", "failed: at first", "done: shipped")
    fleet.log("breaks", "failed: broke")
    fleet.log("asks", "blocked [key=a]: settled", "needs-decision: open?", "resolved [key=a]: ok")
    fleet.record("new", "done: quick", **ELSEWHERE)
    for suffix in ("meta", "status"):
        fleet.home.task_file("lands", suffix).unlink()
    (fleet.home.data / "backlog.md").write_text("## Done\n- [x] lands - Add search\n")
    left, *groups = since_you_left(fleet.snapshot())
    assert left == 1234
    assert [[entry.text for entry in group] for group in groups] == [
        ["quick", "shipped", "Add search"],
        ["broke"],
        ["open?"],
        ["settled"],
    ]
