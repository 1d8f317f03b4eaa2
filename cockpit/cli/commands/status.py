"""Print the fleet: what needs you, and what each agent is doing."""

import argparse
import json
import time

from backend.fleet.reader import read_fleet
from backend.fleet.report import status_json
from backend.home.paths import find_home
from backend.tmux.runner import default_tmux

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    snapshot = read_fleet(find_home(args.home), default_tmux())
    if args.json:
        print(json.dumps(status_json(snapshot, time.time())))
    return 0
