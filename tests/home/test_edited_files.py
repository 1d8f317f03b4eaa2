"""The backlog and the registries read the same as editors and people leave them."""

import pytest

from backend.home.backlog import parse_backlog
from backend.home.projects import parse_projects
from backend.home.secondmates import parse_secondmates

MATE = "- docs - Writes (home: /h; scope: all; projects: shop; added 2026-08-01)"


@pytest.mark.parametrize("dash", [" - ", " – ", " — ", "\xa0-\xa0"])
def test_any_dash_may_follow_a_name(dash):
    (row,) = parse_backlog(f"## Queued\n- [ ] pick{dash}A or B? (hold: x) (hold-kind: captain)")
    assert (row.id, row.title, row.hold_kind) == ("pick", "A or B?", "captain")
    assert parse_projects(f"- shop [local-only]{dash}a shop")["shop"].about == "a shop"
    assert parse_secondmates(MATE.replace(" - ", dash))["docs"].home == "/h"


def test_a_remark_after_a_secondmates_row_does_not_hide_it():
    assert parse_secondmates(f"{MATE} ask first (really)") == parse_secondmates(MATE) != {}
