"""One table is behind the keys, the footer, help, the palette and the manual."""

import importlib
from datetime import date

import pytest

from cockpit.actions import ACTIONS
from cockpit.keymap import Keymap
from cockpit.situation import Situation
from cockpit.wording import days_ahead
from themes import load_theme, theme_files


def test_every_action_has_a_flow_and_keys_of_its_own():
    keys = [key for action in ACTIONS.values() for key in action.keys.split()]
    assert len(keys) == len(set(keys))
    for action in ACTIONS.values():
        module, _, function = action.flow.partition(".")
        assert callable(getattr(importlib.import_module(f"cockpit.flows.{module}"), function))


def test_the_keys_of_the_design_are_kept():
    promised = (
        "enter=type ctrl+]=stop_typing m=message f=first_mate z=zoom /=find n=note c=calm "
        "space=next_need a=answer d=diff r=report b=brief o=tmux ?=help ctrl+p=palette q=quit "
        "j=down k=up"
    )
    for key, action in (pair.split("=") for pair in promised.split()):
        assert Keymap({}).action(key).id == action


def test_without_a_home_only_the_cockpits_own_actions_are_offered():
    offered = {a.id for a in ACTIONS.values() if not a.unavailable(Situation(has_home=False))}
    assert offered == {"stop_typing", "theme", "palette", "help", "quit"}


def test_every_theme_gives_every_role():
    roles = {name: set(load_theme(name).colours) for name in theme_files()}
    assert roles == dict.fromkeys(("dark", "high-contrast", "light", "terminal"), roles["dark"])


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("Tomorrow", 1),
        ("fri", 3),
        ("tuesday", 7),
        ("3d", 3),
        ("2 weeks", 14),
        ("0d", None),
        ("", None),
    ],
)
def test_dates_in_words(words, days):
    assert days_ahead(words, date(2027, 1, 5)) == days
