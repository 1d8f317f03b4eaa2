"""The terminal's bytes become keys without any being lost, changed or put out of order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.tmux.capture import Mouse
from backend.tmux.input import NamedKey, is_key_name
from backend.tmux.keystrokes import MouseReport, decode_key, key_for_pane, mouse_for_pane
from cockpit.terminal.driver import events_for, key_written
from cockpit.terminal.tokens import Pasted, Tokenizer

PIECES = [
    "\x1b",
    "[",
    "O",
    "200~",
    "201~",
    "\x1b[200~",
    "\x1b[201~",
    "1;5",
    "A",
    "u",
    "M",
    "é",
    "\r",
]
streams = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


def tokens_of(*chunks):
    tokenizer = Tokenizer()
    return [token for chunk in chunks for token in tokenizer.feed(chunk)] + tokenizer.flush()


@given(streams.filter(lambda text: "\x1b[200~" not in text))
def test_tokens_add_up_to_the_input(text):
    assert "".join(tokens_of(text.encode())) == text


@given(
    st.lists(st.sampled_from(["a", "한", "\x1b[A", "\x1b[13;2u", "\x1bOP", "\x1b[<0;3;4M"])),
    st.data(),
)
def test_it_does_not_matter_where_reads_are_split(keys, data):
    stream = ("".join(keys) + "\x1b[200~a\x1b[Ab\r\x1b[201~z").encode()
    cut = data.draw(st.integers(0, len(stream)))
    assert tokens_of(stream[:cut], stream[cut:]) == [*keys, Pasted("a\x1b[Ab\r"), "z"]


@given(st.binary(max_size=40) | streams.map(str.encode))
def test_any_input_gives_only_keys_that_tmux_knows(data):
    for token in tokens_of(data):
        events_for(token)
        key = key_for_pane(token) if isinstance(token, str) else None
        assert not isinstance(key, NamedKey) or is_key_name(key.name)


@given(st.characters(min_codepoint=33, exclude_categories=["C", "Z"]))
def test_a_character_is_the_same_key_in_every_protocol(character):
    for token in (character, f"\x1b[{ord(character)}u", f"\x1b[27;1;{ord(character)}~"):
        assert key_for_pane(token) == character.encode()
        assert key_written(events_for(token)[0]) == character


@pytest.mark.parametrize(
    ("token", "name", "for_pane"),
    [
        ("\x1d", "ctrl+]", b"\x1d"),
        ("\x1b[13;3u", "alt+enter", b"\x1b\r"),
        ("\x1b[13;2u", "shift+enter", b"\n"),
        ("\x1b[97:65;2u", "A", b"A"),
        ("\x1b[1089::99;5u", "ctrl+c", b"\x03"),
        ("\x1b[32;5u", "ctrl+space", b"\x00"),
        ("\x1b[1;6C", "ctrl+shift+right", NamedKey("C-S-Right")),
        ("\x1b[6~", "pagedown", NamedKey("NPage")),
        ("\x1b[99;9u", "super+c", None),
    ],
)
def test_keys_have_one_name_and_one_plain_form(token, name, for_pane):
    assert (str(decode_key(token)), key_for_pane(token)) == (name, for_pane)


def test_the_mouse_is_reported_only_as_the_program_asked():
    click, drag = MouseReport(0, 4, 2), MouseReport(32, 4, 2)
    assert mouse_for_pane(click, Mouse()) is mouse_for_pane(drag, Mouse(clicks=True)) is None
    assert mouse_for_pane(click, Mouse(clicks=True)) == b"\x1b[M %#"
    assert mouse_for_pane(drag, Mouse(True, True, sgr=True)) == b"\x1b[<32;5;3M"
