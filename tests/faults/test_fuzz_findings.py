"""Inputs that ``python -m tests.fuzz`` once broke a parser with, and others of their kind."""

import pytest

from backend.core.errors import SettingsError
from backend.core.harnesses import harness_table
from backend.core.screen.ghost import without_ghosts
from backend.core.settings import config_path
from backend.fleet.patch import parse_patch
from backend.tmux.keystrokes import key_for_pane
from tests.fuzz import targets


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[harness.a]\nbusy = "a{388888888888887776}"', "must be a regular expression"),
        (f'[harness.a]\nbusy = "{"(" * 5000}"', "must be a regular expression"),
        (f"theme = {'1' * 5000}", "not valid TOML"),
    ],
    ids=["a huge count", "deep brackets", "a huge number"],
)
def test_a_setting_that_overwhelms_its_parser_is_named(text, cause):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(text)
    with pytest.raises(SettingsError, match=cause):
        harness_table()


def test_a_colour_that_mixes_both_separators():
    assert without_ghosts("a\x1b[38;2;1:;2;32mb") == "a "


def test_a_mode_that_is_not_text():
    (file,) = parse_patch(b"diff --git a a\nold mode 1006\xcf\x1b\nnew mode 100755\n")
    assert file.note == "mode 6\ufffd␛ to 755"


@pytest.mark.parametrize(("code", "sent"), [(9, b"\t"), (13, b"\r"), (27, b"\x1b"), (32, b"\0")])
def test_ctrl_with_a_key_that_has_a_name(code, sent):
    assert key_for_pane(f"\x1b[{code};5u") == sent


def test_every_key_with_every_modifier_is_sent_or_left_out():
    for code in (*range(1, 400), *range(57344, 57460)):
        for modifiers in range(1, 17):
            assert key_for_pane(f"\x1b[{code};{modifiers}u") != b""


def test_an_empty_name_before_one_that_starts_with_a_newline():
    targets.panes(b"\0\n\0sh")
