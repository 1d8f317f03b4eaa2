"""Start an own home's first mate and watcher, and open the app. Safe to repeat."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--harness", default="", metavar="H", help="the fleet's coding agent from now on"
    )
    parser.add_argument("--no-app", action="store_true", help="do not open the app")


def run(args: argparse.Namespace) -> int:
    from backend.crew.bridge import bring_up
    from backend.crew.own import own_home, refuse_workers
    from backend.tmux.runner import default_tmux

    home = own_home(args.home, "start your coding agent there, in tmux, and then run cockpit")
    refuse_workers(home, "start the fleet")
    started = bring_up(home, default_tmux(), args.harness)
    for name, new in zip(("first mate", "watcher"), started, strict=True):
        print(f"{name}: {'started' if new else 'already running'}", flush=True)
    if args.no_app or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return 0
    from cockpit.launch import open_app

    return open_app(str(home.root))
