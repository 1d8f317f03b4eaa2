"""Show the fleet's state on a Govee lamp.

Red for a question or failure, else green for a PR ready, else yellow while an agent works,
else off.
"""

import argparse
import time
from contextlib import suppress

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--address", metavar="HOST", default="", help="the lamp; or HOST:PORT")
    parser.add_argument("--discover", action="store_true", help="list the lamps that answer")


def run(args: argparse.Namespace) -> int:
    from backend.core.errors import CockpitError
    from backend.extras.lamp import GROUP, discover, follow_with_lamp
    from backend.home.paths import find_home
    from backend.tmux.runner import default_tmux
    from backend.watch.children import exit_on_signals

    if args.discover:
        if not (lamps := discover(args.address or GROUP)):
            raise CockpitError("no lamp answered; turn on its LAN Control in the Govee app")
        print(*(f"{lamp.address}  {lamp.model}" for lamp in lamps), sep="\n")
        return 0
    exit_on_signals()
    follow_with_lamp(find_home(args.home), default_tmux(), args.address, _tell)
    return 0


def _tell(news: str) -> None:
    with suppress(OSError):  # The terminal may be gone, and the lamp must still go off.
        print(time.strftime("%H:%M:%S"), news, flush=True)
