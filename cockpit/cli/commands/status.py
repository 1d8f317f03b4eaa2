"""Print the fleet: what needs you, and what each agent is doing."""

import argparse
import json
import time

from backend.home.paths import Home, find_home

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--short", action="store_true", help="print one line for a tmux status bar")
    parser.add_argument("--follow", action="store_true", help="print each change as a JSON line")


def run(args: argparse.Namespace) -> int:
    from backend.core.errors import UsageError
    from backend.fleet.reader import read_fleet
    from backend.fleet.report import status_json
    from backend.tmux.runner import default_tmux

    if args.follow and args.short:
        raise UsageError("--follow prints JSON lines, so it cannot go with --short")
    home = find_home(args.home)
    if args.follow:
        return _follow(home)
    snapshot = read_fleet(home, default_tmux())
    if args.json:
        print(json.dumps(status_json(snapshot, time.time())))
        return 0
    from cockpit.cli.overview import print_overview, short_line

    if args.short:
        print(short_line(snapshot))
    else:
        print_overview(snapshot, time.time())
    return 0


def _follow(home: Home) -> int:
    from backend.fleet.changes import Changes
    from backend.fleet.follow import Follower
    from backend.tmux.runner import default_tmux

    changes = Changes()
    with Follower(home, default_tmux()) as follower:
        for snapshot in follower:
            for event in changes.events(snapshot, time.time()):
                print(json.dumps(event), flush=True)
    return 0
