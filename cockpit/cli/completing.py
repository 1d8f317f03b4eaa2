"""Answering a shell that asks what may come next on the line."""

import argparse
from collections.abc import Callable, Iterator

from argcomplete.completers import DirectoriesCompleter, FilesCompleter
from argcomplete.finders import CompletionFinder

from backend.core.errors import CockpitError
from backend.core.files import read_text
from backend.home.backlog import parse_backlog
from backend.home.meta import task_ids
from backend.home.paths import TASK_ID, Home, find_home

_TAKE_THE_FIRST_MATE = ("send", "peek", "log")
_TAKE_A_TASK = ("task", "selector", "blocked_by")


def complete(parser: argparse.ArgumentParser) -> None:
    """Print the answer and exit."""
    for command, action in _actions(parser, ""):
        # argcomplete looks for this attribute, which argparse does not declare.
        vars(action)["completer"] = _completer(command, action)
    CompletionFinder()(parser, always_complete_options=False)


def _actions(
    parser: argparse.ArgumentParser, command: str
) -> Iterator[tuple[str, argparse.Action]]:
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, inner in action.choices.items():
                yield from _actions(inner, command or name)
        elif not action.choices and action.nargs != 0:
            yield command, action


def _completer(command: str, action: argparse.Action) -> Callable[..., object]:
    def ids(parsed_args: argparse.Namespace, **_: object) -> list[str]:
        try:
            home = find_home(getattr(parsed_args, "home", None))
            known = task_ids(home) + (_backlog_ids(home) if command == "task" else [])
        except CockpitError:
            return []
        return [*dict.fromkeys(known), *["first-mate"] * (command in _TAKE_THE_FIRST_MATE)]

    names_one = action.dest == "id" and command in ("task", *_TAKE_THE_FIRST_MATE)
    if names_one or action.dest in _TAKE_A_TASK:
        return ids
    if action.metavar in ("DIR", "SOURCE"):
        return DirectoriesCompleter()
    return FilesCompleter() if action.metavar in ("FILE", "WAV") else lambda **_: []


def _backlog_ids(home: Home) -> list[str]:
    rows = parse_backlog(read_text(home.data / "backlog.md") or "")
    return [row.id for row in rows if row.state != "done" and TASK_ID.fullmatch(row.id)]
