"""Print the first mate's charter."""

import argparse

from backend.core.errors import NoHome
from backend.core.text import plain

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a version to paste into a hosted bot platform; it needs no home"
    parser.add_argument("--portable", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    from backend.crew.charter import portable, read_charter, shipped_charter
    from backend.crew.own import own_home

    try:
        charter = read_charter(own_home(args.home, "its charter is the AGENTS.md there"))
    except NoHome:
        if args.home:
            raise
        charter = shipped_charter()
    print(plain(portable(charter) if args.portable else charter), end="")
    return 0
