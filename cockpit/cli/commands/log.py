"""Print the log of the fleet or of one task: status events, messages, notes and wakes."""

import argparse

from backend.core.errors import UsageError
from backend.home.paths import find_home
from cockpit.cli.arguments import count

READS_ONLY = True
"""Without ``--output``. ``run`` refuses that."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help="a task's id, or first-mate")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("-n", "--lines", type=count, default=50, help="how many (default 50)")
    size.add_argument("--all", action="store_true", help="print every entry")
    size.add_argument("--output", metavar="FILE", help="write every entry to a new file")
    parser.add_argument("--follow", action="store_true", help="go on printing what is new")
    parser.add_argument("--calm", action="store_true", help="fold each run of routine entries")


def run(args: argparse.Namespace) -> int:
    from backend.fleet.export import export_log
    from cockpit.cli.logbook import Logbook

    home = find_home(args.home)
    logbook = Logbook(home, args.id, calm=args.calm)
    if args.output is not None:
        if args.read_only or args.follow or args.calm:
            raise UsageError("--output writes everything once: no --read-only, --follow or --calm")
        print(export_log(home, args.output, logbook.task, logbook.messages()))
    elif args.follow:
        logbook.follow(None if args.all else args.lines)
    else:
        logbook.show(None if args.all else args.lines)
    return 0
