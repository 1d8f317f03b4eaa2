"""Run an own home's watcher in this terminal. up runs it for you, in tmux."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    from backend.crew.own import own_home
    from backend.extras.duties import pollers
    from backend.tmux.runner import default_tmux
    from backend.watch.children import exit_on_signals
    from backend.watch.timing import timing_from_environment
    from backend.watch.watcher import Watcher

    home = own_home(args.home, "ask the first mate to restart its watcher")
    watcher = Watcher(home, default_tmux(), timing_from_environment(), pollers=pollers())
    exit_on_signals()
    watcher.run()
    return 0
