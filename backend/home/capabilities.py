"""Which generation of firstmate a home has. There is no version number, so ``bin/`` is probed."""

import os
from pathlib import Path
from typing import NamedTuple

from backend.core.files import read_text
from backend.home.paths import Home


class Rules(NamedTuple):
    """How a home's records are read. The defaults are firstmate's of August 2026."""

    stamped: bool = False
    """Status lines may carry ``[at=]`` and a bare ``corr=`` word, and prose may follow them."""
    finish_closes: bool = False
    """``done`` and ``failed`` close the open decisions of a ship or scout."""
    hold_buckets: bool = False
    """A captain hold may be in flight, and one with no date goes quiet after two weeks."""
    checks_need_watcher: bool = False


LATEST = Rules(True, True, True, True)


def rules_of(home: Home) -> Rules:
    if home.own:
        return LATEST
    classifier = _source(home, "fm-classify-lib.sh")
    return Rules(
        stamped="status_line_at_epoch" in classifier,
        finish_closes="done:ship" in classifier,
        hold_buckets="hold_bucket" in _source(home, "fm-fleet-snapshot.sh"),
        checks_need_watcher="check-trust" in _source(home, "fm-supervision-lib.sh"),
    )


def script(home: Home, name: str, containing: str = "") -> Path | None:
    """Return one of the home's own scripts, if it has it and it holds the given text."""
    path = code_root(home) / "bin" / name
    if home.own or not os.path.isfile(path):
        return None
    return path if not containing or containing in _source(home, name) else None


def code_root(home: Home) -> Path:
    """Return the checkout whose scripts run this home: usually the home itself."""
    elsewhere = os.environ.get("FM_ROOT_OVERRIDE")
    return Path(elsewhere) if elsewhere and not os.path.isdir(home.root / "bin") else home.root


def _source(home: Home, name: str) -> str:
    return read_text(code_root(home) / "bin" / name) or ""
