"""Turn calm on or off, or print which it is. Calm folds routine rows, and changes no record."""

import argparse

from backend.core.errors import UsageError
from backend.core.files import read_text
from backend.home.calm import calm_path, parse_calm, write_calm
from backend.home.paths import find_home

READS_ONLY = True
"""With no argument. ``run`` refuses the rest."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("setting", nargs="?", type=str.lower, choices=("on", "off"))


def run(args: argparse.Namespace) -> int:
    home = find_home(args.home)
    if args.setting and args.read_only:
        raise UsageError("--read-only turns off every write, and this would write config/calm")
    if args.setting:
        write_calm(home, args.setting == "on")
    print("on" if parse_calm(read_text(calm_path(home)) or "") else "off")
    return 0
