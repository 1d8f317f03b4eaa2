"""Stop the first mate and the watcher that up started. Workers carry on."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    from backend.core.text import counted
    from backend.crew.bridge import bring_down
    from backend.crew.own import own_home, refuse_workers
    from backend.home.meta import task_ids
    from backend.tmux.runner import default_tmux

    home = own_home(args.home, "quit the first mate in its own pane")
    refuse_workers(home, "stop the fleet")
    stopped = bring_down(home, default_tmux())
    for name, was_up in zip(("first mate", "watcher"), stopped, strict=True):
        print(f"{name}: {'stopped' if was_up else 'was not started by up'}")
    if tasks := task_ids(home):
        print(f"{counted(len(tasks), 'task')} left running, unwatched: {', '.join(tasks)}")
    return 0
