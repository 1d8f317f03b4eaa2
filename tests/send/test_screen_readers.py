import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.harnesses import harness_named
from backend.core.screen.composer import read_composer
from backend.core.screen.dialog import read_dialog
from backend.core.screen.footer import shows_busy
from backend.send.typed import COMMON_FOOTERS
from tests.support.fleet import RECORDINGS

CASES = {
    case["name"]: case
    for case in json.loads((RECORDINGS / "composer-vectors.json").read_bytes())["cases"]
}
RULE = "─" * 32
MENU = ["Do you want to proceed?", "❯ 1. Yes", "  2. No"]


def screen(name):
    return CASES[name]["screen"], CASES[name]["cursor_y"], CASES[name]["harness"]


@pytest.mark.parametrize("name", CASES)
def test_composer_vector(name):
    rows, _, harness = screen(name)
    assert read_composer(*screen(name)).verdict == CASES[name]["verdict"]
    assert shows_busy(rows, [harness_named(harness)]) == (CASES[name]["footer_own"] == "busy")
    common = map(harness_named, COMMON_FOOTERS)
    assert shows_busy(rows, common) == (CASES[name]["footer_any"] == "busy")
    assert read_dialog(*screen(name)) == (MENU[0] if "dialog" in name else "")


@pytest.mark.parametrize(
    ("name", "draft", "rows"),
    [
        ("claude-wrapped-draft", "please rebase and then run\nthe whole suite", range(2, 6)),
        ("claude-second-line-blank", "first line", range(2, 6)),
        ("claude-suggestion-under-reverse-cursor", "", range(2, 5)),
        ("box-draft", "hello", range(3)),
        ("opencode-busy-draft", "hello", range(2, 7)),
        ("pi-busy-empty", "", range(1, 4)),
        ("dead-shell", "", range(0)),
    ],
)
def test_the_draft_is_read_whatever_the_verdict(name, draft, rows):
    assert read_composer(*screen(name))[1:] == (draft, rows)


def test_a_draft_is_seen_past_a_blank_line_with_no_frame():
    assert read_composer(["› first", "", "  third", "", "  80% left"], 2, "codex").draft


@pytest.mark.parametrize(
    ("rows", "cursor_y", "harness", "question"),
    [
        (
            ["✻ Pondering… (12s)", RULE, "Bash command", *MENU, "Esc to cancel"],
            6,
            "claude",
            MENU[0],
        ),
        (MENU, 1, "never-heard-of", MENU[0]),
        (
            ["╭────────╮", "│ Run it? │", "│ ● 1. Go │", "│ 2. Stop │", "╰────────╯"],
            4,
            "",
            "Run it?",
        ),
        ([RULE, "", "Pick", "→ a", "  b", "enter select  esc cancel", RULE], 6, "pi", "Pick"),
        (["→ Auto-compact  true", "(1/21)", RULE], 2, "", "a menu is waiting for a choice"),
        ([RULE, "/", RULE, "→ settings", "(1/20)"], 1, "pi", ""),
        (["Overwrite it? [y/N] "], 0, "", "Overwrite it? [y/N]"),
        ([*MENU, "● Done.", RULE, "❯ ", RULE], 5, "claude", ""),
        (["Press Esc to cancel it.", RULE, "❯ ", RULE], 2, "claude", ""),
        (["Which?", RULE, "❯ 1. this", "  2. and that", RULE], 3, "claude", ""),
        (["Which do you want?", "1. this", "2. that"], 2, "claude", ""),
    ],
)
def test_dialogs(rows, cursor_y, harness, question):
    assert read_dialog(rows, cursor_y, harness) == question


PIECES = [*"╭╮╰╯│┃❯>+| a", RULE, "1. x", "\x1b[2m", "\x1b[38;2m", "\x1b[38:2::1:1:1m", "\x1b[7m"]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=7),
    st.integers(-1, 8),
    st.sampled_from(["claude", "cursor", "pi"]),
)
def test_any_screen_can_be_read(rows, cursor_y, harness):
    assert set(read_composer(rows, cursor_y, harness).rows) <= set(range(len(rows)))
    assert read_dialog(rows, cursor_y, harness).isprintable()
