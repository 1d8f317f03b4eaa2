"""Make a home that the cockpit runs by itself, with no firstmate checkout."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder")
    parser.add_argument("--harness", default="", metavar="H", help="the coding agent to use")


def run(args: argparse.Namespace) -> int:
    from backend.crew.founding import init_home
    from backend.home.paths import remember_home

    home = init_home(Path(args.folder).expanduser(), harness=args.harness)
    remember_home(home)
    print(f"{home.root} is ready. The first mate's charter is AGENTS.md there.")
    print(f"Next: cd {shlex.quote(str(home.root))} && cockpit up")
    return 0
