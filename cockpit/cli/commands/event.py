"""Process events: programs that an own home's watcher runs, whose results wake the first mate."""

import argparse
import shlex

from backend.core.errors import UsageError
from backend.core.text import one_line
from backend.home.paths import Home, find_home

_LIMITS = {
    "interval": "seconds between polls (60)",
    "stable": "true results in a row (2)",
    "deadline": "seconds before it gives up (a week)",
    "condition_timeout": "seconds (60)",
    "action_timeout": "seconds (1800)",
    "error_budget": "errors in a row (3)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    register = actions.add_parser("register", help="keep a program running; its output is a result")
    register.add_argument("--lines", action="store_true", help="each line is a result")
    register.add_argument("source", metavar="SOURCE")
    register.add_argument("argv", metavar="WORD", nargs="+", help="the command, after --")
    when = actions.add_parser("when", help="run an action, at most once, when a condition holds")
    when.add_argument("source", metavar="NAME")
    when.add_argument("--condition", metavar="COMMAND", required=True, help="0 true, 1 false")
    when.add_argument("--action", metavar="COMMAND", required=True, dest="deed")
    for name, about in _LIMITS.items():
        when.add_argument(f"--{name.replace('_', '-')}", metavar="N", help=about)
    handled = actions.add_parser("handled", help="acknowledge a result")
    handled.add_argument("source", metavar="SOURCE")
    handled.add_argument("number", metavar="NUMBER", type=int)
    actions.add_parser("retire", help="stop a source").add_argument("source", metavar="SOURCE")
    actions.add_parser("list", help="list the sources, and the files of unhandled results")


def run(args: argparse.Namespace) -> int:
    from backend.crew.own import own_home, refuse_workers
    from backend.watch import events

    if args.action == "list":
        _list(find_home(args.home))
        return 0
    home = own_home(args.home, "use its bin/fm-procevent.sh")
    refuse_workers(home, "manage events")
    if args.action == "register":
        events.register_source(home, args.source, "lines" if args.lines else "run", args.argv)
        print(f"registered {args.source}")
    elif args.action == "when":
        print(f"armed {_arm(home, args)}")
    elif args.action == "handled":
        first = events.mark_handled(home, args.source, args.number)
        print(f"{'handled' if first else 'already-handled'}: {args.source} {args.number}")
    else:
        events.retire_source(home, args.source)
        print(f"retired {args.source}")
    return 0


def _arm(home: Home, args: argparse.Namespace) -> str:
    from backend.watch.timing import seconds
    from backend.watch.when import Limits, arm

    given = {name: text for name in _LIMITS if (text := getattr(args, name)) is not None}
    limits = Limits(**{n: seconds(text, f"--{n.replace('_', '-')}") for n, text in given.items()})
    try:
        condition, action = shlex.split(args.condition), shlex.split(args.deed)
    except ValueError as error:
        raise UsageError(f"cannot split a command into words: {error}") from None
    return arm(home, args.source, condition, action, limits)


def _list(home: Home) -> None:
    from backend.watch.listing import list_results, list_sources

    for source in list_sources(home):
        print(one_line(f"source {source.name} ({source.adapter}) {source.command}"))
    for result in list_results(home):
        print(one_line(f"unhandled {result.source} {result.number} {result.path}"))
