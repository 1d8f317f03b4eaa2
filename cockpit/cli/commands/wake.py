"""Read and acknowledge an own home's wakes. This is the first mate's job."""

import argparse

from backend.core.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("drain", help="print the waiting wakes; they stay until acknowledged")
    ack = actions.add_parser("ack", help="acknowledge the wakes up to a number")
    ack.add_argument("through", metavar="NUMBER", type=int)


def run(args: argparse.Namespace) -> int:
    from backend.crew.own import own_home, refuse_workers
    from backend.watch.queue import acknowledge, drain, number_of

    home = own_home(args.home, "its first mate drains them; see them with cockpit status")
    refuse_workers(home, "handle wakes")
    if args.action == "ack":
        acknowledge(home, args.through)
        print(f"acknowledged up to {args.through}")
        return 0
    wakes = drain(home)
    for wake in wakes:
        print(one_line(f"{wake.seq} {wake.payload.replace(f'{home.root}/', '')}"))
    last = max(map(number_of, wakes), default=0)
    print(f"When these are dealt with, run: cockpit wake ack {last}" if wakes else "no wakes")
    return 0
