"""Custom checks: scripts that an own home's watcher runs. Any output wakes the first mate."""

import argparse
from pathlib import Path

from backend.core.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    register = actions.add_parser("register", help="pin state/ID.check.sh as it is now")
    register.add_argument("id", metavar="ID")
    register.add_argument("script", metavar="SCRIPT", nargs="?", type=Path, help="copy this there")
    actions.add_parser("retire", help="remove a check").add_argument("id", metavar="ID")
    actions.add_parser("list", help="list the checks, and any that will not run")


def run(args: argparse.Namespace) -> int:
    from backend.crew.own import own_home, refuse_workers
    from backend.home.paths import find_home
    from backend.watch.checks import register_check, retire_check
    from backend.watch.listing import list_checks

    if args.action == "list":
        for check in list_checks(find_home(args.home)):
            state = f"will not run, because {check.trouble}" if check.trouble else "registered"
            print(one_line(f"{check.id}: {state}"))
        return 0
    home = own_home(args.home, "use its bin/fm-check-register.sh")
    refuse_workers(home, "manage checks")
    if args.action == "register":
        print(f"registered {args.id}: sha256 {register_check(home, args.id, args.script)}")
    else:
        retire_check(home, args.id)
        print(f"retired {args.id}")
    return 0
