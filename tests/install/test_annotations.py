"""Textual reads the signature of each callback, and that evaluates its annotations."""

from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_module_that_imports_names_only_for_typing_never_evaluates_them():
    sources = {path: path.read_text() for path in ROOT.glob("cockpit/**/*.py")}
    at_risk = [path for path, text in sources.items() if "if TYPE_CHECKING" in text]
    assert at_risk
    assert not [p for p in at_risk if "from __future__ import annotations" not in sources[p]]
