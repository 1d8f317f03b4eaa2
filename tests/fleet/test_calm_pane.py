import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.screen.operational import operational_runs
from backend.core.text import plain
from backend.demo import layout
from backend.fleet.glances import read_screen
from backend.send.typed import type_message
from backend.tmux.capture import capture
from backend.tmux.panes import list_panes
from tests.fleet.screens import HARNESSES, screen
from tests.support.pi import MockModel, needs_pi, start_pi
from tests.support.waiting import until

OP = "FIRSTMATE_OP: v1 watcher: "
WAKE = f"\u2063{OP}signal: a.status {'and more ' * 20}\n\nRun the drain first."
RULE = "─" * 40
COMPOSER = [RULE, "❯ ", RULE]


def folded(rows, cursor_y, harness="claude", width=0):
    rows = [plain(row) for row in rows]
    return [rows[y] for run in operational_runs(rows, cursor_y, harness, width) for y in run]


def words(rows):
    return [word for word in " ".join(rows).split() if word not in "❯›┃>"]


@pytest.mark.parametrize("width", [50, 120])
@pytest.mark.parametrize("harness", HARNESSES)
def test_a_wake_folds_whole_and_alone(harness, width):
    heard = WAKE if harness == "pi" else WAKE[1:]  # Others may strip the mark.
    frame = screen(harness, "Nothing to do.", width, heard)
    assert words(folded(frame.rows, frame.cursor_y, harness, width)) == heard.split()


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize(
    ("heard", "reply"),
    [
        ("hello", f"{OP}is how a wake starts"),
        ("hello", f"It looks like this:\n\n{OP}signal"),
        (f"[fm-from-firstmate]\u2063look at this:\n\n\u2063{OP}signal", "Aye."),
        (f"what is {OP}for?", "Wakes."),
        ("\u2063FIRSTMATE_OP: v1 unheard-of: x", "Aye."),
    ],
)
def test_replies_and_messages_never_fold(harness, heard, reply):
    frame = screen(harness, reply, 80, heard)
    assert folded(frame.rows, frame.cursor_y, harness, 80) == []


@pytest.mark.parametrize(
    ("rows", "cursor_y", "expected"),
    [
        ([RULE, f"❯ {OP}x", "  more", RULE], 2, []),
        ([RULE, f"❯ {OP}x", "", "  more", RULE], 3, []),
        ([f"{OP}x"], 0, []),
        ([f"{OP}x", "a reply", ""], 2, [0]),
        ([f"{OP}x".ljust(80, "x"), "wrapped", "a reply", ""], 3, [0, 1]),
        ([f"> {OP}x", "", f"> {OP}y", "", "● Aye.", *COMPOSER], 6, [0, 1, 2]),
        ([f"> {OP}x", "  ⎿ API error", *COMPOSER], 3, [0]),
        ([f"> {OP}x", "", "  A reply with no bullet.", *COMPOSER], 4, [0]),
        ([f"> {OP}x", "  Run it?", "  ❯ 1. Yes", "    2. No"], 3, []),
        ([f"> {OP}x", "", "● Bash(ls)", RULE, "Run it?", "❯ 1. Yes", "  2. No"], 6, [0]),
        (
            ["● Stop hook feedback", "  ⎿  firstmate watcher wake - one", "     signal: a"],
            -1,
            [1, 2],
        ),
        (["● Bash(cat log)", "  ⎿  firstmate watcher wake - one"], -1, []),
        (["> Supervisor escalate (1 event)"], -1, [0]),
    ],
)
def test_edges(rows, cursor_y, expected):
    assert [y for run in operational_runs(rows, cursor_y, "claude") for y in run] == expected


def test_the_scripted_agents():
    heard = layout.entry_rows(layout.Entry("heard", WAKE), 60)
    said = layout.entry_rows(layout.Entry("said", "Nothing to do."), 60)
    rows = [*heard, *said, *layout.composer_rows("", 0, 60)[0]]
    assert words(folded(rows, len(rows) - 2, "scripted", 60)) == WAKE[1:].split()


@needs_pi
def test_the_real_pi(fleet):
    with MockModel([f"{OP}is what I heard.", "Postgres or SQLite?"]) as model:
        start_pi(fleet, "fm-a", model)
        pane = list_panes(fleet.tmux)[-1].ref
        for text, reply in ((WAKE, "what I heard"), ("[fm-from-firstmate]\u2063go", "SQLite?")):
            assert type_message(fleet.tmux, pane, "pi", text).delivered
            until(lambda reply=reply: reply in "".join(capture(fleet.tmux, pane).rows))
        until(lambda: read_screen(capture(fleet.tmux, pane), "pi").words == "Postgres or SQLite?")
        frame = capture(fleet.tmux, pane, history=50)
    found = words(folded(frame.rows, frame.cursor_y, "pi", frame.width))
    assert " ".join(found).lstrip("\u2063").split() == WAKE[1:].split()


ROWS = [f"> {OP}x", f" \u2063{OP}x", f"┃ {OP}x", f"{OP}x", "", "  more", " b", "┃", *COMPOSER]
NEVER = ["● reply", "> [fm-from-firstmate]hi", " [fm-from-firstmate]hi", "┃ [fm-from-firstmate]hi"]


@given(
    st.lists(st.sampled_from(ROWS + NEVER), max_size=9),
    st.integers(-1, 9),
    st.sampled_from(["", *HARNESSES]),
)
def test_on_any_screen_the_cursor_and_the_conversation_stay(rows, cursor_y, harness):
    hidden = [y for run in operational_runs(rows, cursor_y, harness) for y in run]
    assert hidden == sorted(set(hidden))
    assert cursor_y not in hidden
    assert not {rows[y] for y in hidden} & {*NEVER, RULE}
