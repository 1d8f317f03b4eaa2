import os

from backend.fleet.export import export_pane
from backend.fleet.search import MAX_HITS_PER_SOURCE, search_fleet
from tests.support.waiting import until


def search(fleet, query, **options):
    return list(search_fleet(fleet.snapshot(), fleet.tmux, query, **options))


def test_logs_reports_briefs_and_pane_history(fleet, tmp_path):
    shows = "the Straße scrolled away\r\n" + "filler\r\n" * 60 + "end"
    agent = fleet.task("a", "working: x", "working: \x1b[31min the STRASSE", shows=shows)
    until(lambda: "end" in agent.screen())
    (fleet.home.data / "long-gone").mkdir()
    fleet.home.report("long-gone").write_text("# Report\r\n\r\n" + "ß " * 200 + "straße\r\n")
    fleet.home.brief("long-gone").write_text("strasse")
    hits = search(fleet, "Straße")
    assert [(hit.source, hit.task, hit.line, hit.text[hit.start : hit.end]) for hit in hits] == [
        ("log", "a", 2, "STRASSE"),
        ("report", "long-gone", 3, "straße"),
        ("brief", "long-gone", 1, "strasse"),
        ("pane", "a", 1, "Straße"),
    ]
    assert all(hit.text.isprintable() for hit in hits)
    assert search(fleet, ".*") == search(fleet, " ") == []
    path = export_pane(fleet.tmux, fleet.snapshot().tasks["a"].endpoint.pane, tmp_path / "pane")
    assert path.read_text().splitlines() == shows.splitlines()


def test_a_noisy_log_gives_its_newest_hits_and_crowds_out_no_other(fleet):
    fleet.log("a", *(f"working: step {n}" for n in range(20_000)))
    fleet.log("b", "working: one step")
    os.mkfifo(fleet.home.state / "c.status")
    *noisy, other, unread = search(fleet, "step")
    assert [hit.line for hit in noisy] == list(range(20_000, 20_000 - MAX_HITS_PER_SOURCE, -1))
    assert (noisy[-1].more, other.task, other.more) == (True, "b", False)
    assert unread.text == "not searched: c.status is not a regular file"


def test_it_stops_inside_a_log_when_cancelled(fleet):
    fleet.log("a", *["working: step"] * 50_000)
    answers = iter([False, False])
    assert search(fleet, "step", cancelled=lambda: next(answers, True)) == []
