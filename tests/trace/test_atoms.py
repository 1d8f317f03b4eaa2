"""Every atom, false and then true."""

import os
import subprocess

import pytest

from backend.core.errors import LockBusy
from backend.crew.turns import note_turn
from backend.trace.atoms import CATALOG
from backend.trace.claims import first_false, parse_claim
from backend.trace.lookout import Lookout
from backend.trace.remote import Remote, lease
from backend.trace.world import World
from tests.crew.own import commit, git, run
from tests.support.composer_agent import start_agent
from tests.support.fleet import Fleet
from tests.support.waiting import until

BACKLOG, LOG = "data/backlog.md", "state/.watch-deliveries.log"
ON_FILES = [
    # The atom, files that come close, and files that then make it true.
    (
        "projects.registered:shop",
        {"data/projects.md": "- shop2 - x\n", "projects/shop/.git/HEAD": ""},
        {"data/projects.md": "\ufeff- shop [local-only]\r\n"},
    ),
    (
        "projects.registered:shop",
        {"data/projects.md": "- shop - x\n", "projects/shop/.git": "gitdir: elsewhere"},
        {"projects/shop/.git": None, "projects/shop/.git/HEAD": ""},
    ),
    ("tasks.count>=2", {"state/a.meta": "", "state/.b.meta": ""}, {"state/b.meta": ""}),
    ("tasks.kind:ship", {"state/a.meta": "window=x\n"}, {"state/a.meta": "kind=ship\n"}),
    (
        "tasks.kind:scout",
        {"state/a.meta": "kind=scout\nkind=ship\n"},
        {"state/b.meta": "kind=ship\nkind=scout\n"},
    ),
    (
        "backlog.inflight>=2",
        {BACKLOG: "## In flight\n- [ ] a - b\n- c\n## Queued\n- [ ] d - e\n"},
        {BACKLOG: "## IN FLIGHT\r\n- [ ] a - b\r\n\r\n- [~] c\r\n"},
    ),
    (
        "backlog.recorded:shop",
        {BACKLOG: "- [ ] a (repo: shop)\n## Done\n- [x] b (repo: shop2)\n  (repo: shop)\n"},
        {BACKLOG: "## Someday\n- [ ] a - b (repo: shop)\n"},
    ),
    (
        "status.verb:done",
        {"state/a.status": "working: done: no\ndone corr=0123456789abcdef: no\ndoner: no\n"},
        {"state/gone.status": "done [key=a] [at=1]: yes\nworking: again\n"},
    ),
    ("report.exists", {"data/a/report.md": " \n"}, {"data/b/report.md": "found"}),
    ("report.mentions:a: B", {"data/a/report.md": "a b"}, {"data/a/report.md": "A: b"}),
    (
        "inbox.handled",
        {
            "state/a.meta": "",
            "state/a.inbox/001.msg": "",
            "state/a.inbox/handled/.draft": "",
            "state/gone.inbox/handled/001.msg": "",
        },
        {"state/a.inbox/handled/001.msg": ""},
    ),
    ("lock.held", {"state/.lock": "\n"}, {"state/.lock": "999999999\n"}),
    ("lock.rotated", {"state/.lock": "1\n"}, {"state/.lock": "2\n"}),
    (
        "session.started",
        {"state/.lock": "2\nmore\n", "state/.session-start-complete": "1\n"},
        {"state/.session-start-complete": "2\n"},
    ),
    ("home.clean", {"state/a.meta": ""}, {"state/a.meta": None, "state/a.status": "x"}),
    ("state.settled", {"state/a.backlog-close": ""}, {"state/a.backlog-close": None}),
    (
        "state.settled",
        {"state/.lock.acquire": "", "state/.lock": "1", "state/.watch.lock.owner.x/pid": ""},
        {"state/.lock.acquire": None, "state/.supervise-daemon.lock": "", "state/a.locker": ""},
    ),
    ("teardown.refused", {"state/a.teardown-refused": "\n"}, {"state/b.teardown-refused": "no"}),
    ("wake.empty", {"state/.wake-queue": "torn row\n"}, {"state/.wake-queue": "\n \n"}),
    ("beacon.fresh", {"state/.last-watcher-beat": "old"}, {"state/.last-watcher-beat": ""}),
    ("file.contains:data/a.txt:b: C", {"data/a.txt": "b: c"}, {"data/a.txt": "a b: C d"}),
    (
        "wake.delivered:signal>=2",
        {LOG: "1\ti\tsignal: a\n1\ti\tsignal: a\n"},
        {LOG: "1\ti\tsignal: a\n" * 3 + "2\ti\tsignal\n"},
    ),
]
ELSEWHERE = "git.ahead git.unlanded remote.ahead remote.merged tabs.clean worker.alive"
ELSEWHERE += " turn.ended primary.idle.inflight"


@pytest.fixture
def world(own):
    return World(own.home, own.tmux)


def holds(world, until):
    return first_false(parse_claim(until), world) is None


def lay(world, files):
    for name, text in files.items():
        path = world.home.root / name
        if text is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        if text == "old":
            os.utime(path, (1, 1))


def test_all_27_are_tested():
    names = {parse_claim(until)[0].name for until, _, _ in ON_FILES} | set(ELSEWHERE.split())
    assert len(names) == len(CATALOG) == 27


@pytest.mark.parametrize(("atom", "close", "enough"), ON_FILES, ids=[row[0] for row in ON_FILES])
def test_on_files(world, atom, close, enough):
    lay(world, close)
    world.take_baseline()
    assert not holds(world, atom)
    lay(world, enough)
    assert holds(world, atom)


def test_a_trimmed_log_and_other_reasons_are_no_deliveries(world):
    lay(world, {LOG: "111\ti\tstale: a\n222\ti\tstale: b\n"})
    world.take_baseline()
    lay(world, {LOG: "2\ti\tstale: b\n3\ti\tstalemate\n4\tstale\tcheck: stale\n"})
    assert not holds(world, "wake.delivered:stale>=1") and holds(world, "wake.delivered:check>=1")


def test_an_unreadable_file_is_absent(world):
    os.mkfifo(world.home.state / "a.meta")
    os.mkfifo(world.home.state / "a.status")
    assert holds(world, "home.clean") and not holds(world, "status.verb:done")


def test_git_workers_and_tabs(own, world):
    assert not holds(world, "git.unlanded:shop>=1") and not holds(world, "worker.alive")
    world.seed = git(own.project(), "rev-parse", "HEAD")
    worktree = own.start("t1")
    assert not holds(world, "git.unlanded:shop>=1") and not holds(world, "tabs.clean")
    until(lambda: holds(world, "worker.alive"))
    commit(worktree, "a.txt")
    assert holds(world, "git.unlanded:shop>=1") and not holds(world, "git.ahead:shop>=1")
    run("task", "land", "t1")
    assert holds(world, "git.ahead:shop>=1") and not holds(world, "git.ahead:shop>=2")
    assert not holds(world, "git.unlanded:shop>=1")

    crew = Fleet(own.home, own.server, own.scratch / "crew")
    shell = crew.window("fm-t2", "exec sh")
    crew.record("t2")
    Lookout(world, "none:none", "claude", print).look()
    assert not holds(world, "worker.alive")
    run("task", "cleanup", "t1")
    own.home.task_file("t2", "meta").unlink()
    assert not holds(world, "tabs.clean")  # Its record has gone, but its window has not.
    own.server.run("rename-window", "-t", shell, "fm-t22")
    assert holds(world, "tabs.clean")


def test_the_remote(own, world):
    origin = own.project("direct-PR")
    hosted = Remote(origin.as_uri(), own.scratch / "mirror.git")
    world.remote = Remote(str(origin), own.scratch / "unused")
    world.take_baseline()
    assert not holds(world, "remote.ahead>=1")
    commit(worktree := own.start("t1"), "pushed.txt")
    git(worktree, "push", "-q", "origin", "HEAD:main")
    assert holds(world, "remote.ahead>=1") and not holds(world, "remote.merged>=1")
    assert hosted.tip(fresh=True) == git(worktree, "rev-parse", "HEAD")
    commit(worktree, "merged.txt")
    git(worktree, "push", "-q", "origin", "HEAD")
    subprocess.check_output(["gh", "pr", "create", "--title", "Change"], cwd=worktree)
    run("task", "land", "t1")
    assert holds(world, "remote.merged>=1 && remote.ahead>=2")
    world.take_baseline()
    assert not holds(world, "remote.merged>=1") and not holds(world, "remote.ahead>=1")


def test_a_remote_is_leased_however_it_is_spelt():
    with lease("https://user:secret@example.com/Me/shop.git"):
        with lease("https://example.com/me/other"):
            pass
        with pytest.raises(LockBusy, match="leased"), lease("git@example.com:me/shop"):
            pass
    with lease("git@example.com:me/shop"):
        pass


@pytest.fixture
def lookout(own, world, monkeypatch):
    start_agent(Fleet(own.home, own.server, own.scratch / "crew"), "bridge")
    monkeypatch.setenv("COCKPIT_AGENT", "first-mate")
    return Lookout(world, "firstmate:bridge", "claude", print)


def test_a_turn_by_its_hooks(world, lookout):
    def after(*states):
        for state in states:
            note_turn(world.home, state)
        lookout.look(closely=True)
        return holds(world, "turn.ended")

    after("busy", "idle")
    world.take_baseline()
    assert [after(), after("busy"), after("idle")] == [False, False, True]


def test_a_turn_by_the_screen(own, world, lookout):
    def with_a_screen(*options):
        own.server.run("rename-window", "-t", own.panes("bridge")[0].ref.id, "old")
        start_agent(Fleet(own.home, own.server, own.scratch / f"crew{options}"), "bridge", *options)
        lookout.look(closely=True)
        return holds(world, "turn.ended")

    assert [with_a_screen("--busy"), with_a_screen()] == [False, True]


def test_resting_while_work_is_in_flight(world, lookout):
    def at(seconds, files=None, turn=""):
        world.clock = lambda: seconds
        lay(world, files or {})
        if turn:
            note_turn(world.home, turn)
        lookout.look(closely=True)
        return holds(world, "primary.idle.inflight")

    assert not at(1) and not at(100, {BACKLOG: "## In flight\n- [ ] a - b\n"})
    assert not at(110, turn="busy") and not at(120, turn="idle") and not at(134)
    assert at(135) and at(136, {"state/a.status": "done: x\n"}) and at(500, turn="busy")
    world.logbook.done_at = 130
    assert not at(600)
