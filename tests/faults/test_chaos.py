"""A small storm. ``python -m tests.chaos`` is the full one."""

import pytest

from tests.chaos.storm import Storm


@pytest.mark.parametrize("own", [False, True], ids=["firstmate home", "own home"])
def test_nothing_is_misdelivered_doubled_or_falsely_reported(fleet, home, own):
    if own:
        (home.root / ".cockpit-home").write_text("cockpit-home v1\n")
    counts, faults = Storm(fleet, own, seed=1).run(16)
    assert not faults
    assert counts["arrived"] and any(name.startswith("killed") for name in counts)
