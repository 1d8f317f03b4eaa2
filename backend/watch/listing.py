"""A home's checks and events, for a reader. It works in both kinds of home, and runs nothing."""

import shlex
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.files import modified
from backend.core.text import one_line
from backend.home.events import event_sources, unhandled_results
from backend.home.paths import Home
from backend.watch.checks import check_ids, trusted_body
from backend.watch.events import read_source, result_of, result_path


class CheckRow(NamedTuple):
    id: str
    path: Path
    trouble: str
    """Why it will not run; empty if it will."""


class SourceRow(NamedTuple):
    name: str
    adapter: str
    command: str


class ResultRow(NamedTuple):
    source: str
    number: int
    path: Path
    at: float | None


def list_checks(home: Home) -> tuple[CheckRow, ...]:
    # Firstmate keeps its merge polls and its Relay under the same suffix, with no trust file.
    custom = (
        id_
        for id_ in check_ids(home)
        if home.own or not (id_ == "x-watch" or home.task_file(id_, "pr-poll").exists())
    )
    return tuple(CheckRow(i, home.task_file(i, "check.sh"), _trouble(home, i)) for i in custom)


def list_sources(home: Home) -> tuple[SourceRow, ...]:
    return tuple(_source_row(home, name) for name in event_sources(home))


def list_results(home: Home) -> tuple[ResultRow, ...]:
    """Return the results that the first mate has not handled, oldest first."""
    paths = {found: result_path(home, *found) for found in map(result_of, unhandled_results(home))}
    return tuple(ResultRow(*found, path, modified(path)) for found, path in paths.items())


def _trouble(home: Home, check_id: str) -> str:
    try:
        trusted_body(home, check_id)
    except CockpitError as error:
        return one_line(str(error))
    return ""


def _source_row(home: Home, name: str) -> SourceRow:
    try:
        source = read_source(home, name)
    except CockpitError:
        source = None
    if source is None:
        return SourceRow(name, "unreadable", "")
    command = "" if source.adapter == "when" else one_line(shlex.join(source.argv))
    return SourceRow(name, one_line(source.adapter), command)
