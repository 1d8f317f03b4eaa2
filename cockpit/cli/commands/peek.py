"""Print the end of one agent's pane, as plain text."""

import argparse

from backend.core.errors import CockpitError
from backend.home.paths import find_home
from cockpit.cli.arguments import count

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a task's id, first-mate, or session:window")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("-n", "--lines", type=count, default=40, help="how many (default 40)")
    size.add_argument("--all", action="store_true", help="print its whole history")


def run(args: argparse.Namespace) -> int:
    from backend.core.text import plain
    from backend.fleet.endpoints import Panes
    from backend.fleet.first_mate import FirstMateFinder
    from backend.fleet.snapshot import FIRST_MATE
    from backend.home.meta import Meta
    from backend.send.target import resolve
    from backend.tmux.capture import history_text
    from backend.tmux.runner import default_tmux

    home, tmux = find_home(args.home), default_tmux()
    target, panes = resolve(home, args.id), Panes(tmux).refresh()
    if target.name == FIRST_MATE:
        endpoint = FirstMateFinder(home).find(panes).endpoint
    else:
        endpoint = panes.endpoint(Meta({"window": target.name, **target.meta.fields}))
    if not endpoint.pane:
        raise CockpitError(f"{target.name} has no pane to show. {endpoint.why_no_view}")
    lines = plain(history_text(tmux, endpoint.pane)).split("\n")
    print("\n".join(lines if args.all else lines[-args.lines :]))
    return 0
