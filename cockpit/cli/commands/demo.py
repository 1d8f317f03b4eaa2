"""Try the cockpit on a scripted crew. It needs no account or network, and leaves nothing behind."""

import argparse
import shutil
import sys

from backend.core.errors import UsageError
from cockpit import layout

_HEADING_ROWS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the demo is a full-screen app, so run it in a terminal")
    from backend.demo.stage import demo_fleet

    print("Mustering a scripted crew…", flush=True)
    with demo_fleet(pane_size()) as home:
        from cockpit.launch import open_app

        code = open_app(str(home.root), task=args.task)
    print("The demo is cleared away. For a fleet of your own: cockpit init ~/fleet")
    return code


def pane_size() -> tuple[int, int]:
    """About the size of the app's frame, so that no pane is cut off while it is only viewed."""
    columns, rows = layout.pane_size(*shutil.get_terminal_size())
    return max(40, columns), max(12, rows - _HEADING_ROWS)
