"""Drive a first mate through a trace in a throwaway home, and time each claim.

Exits: 0 all held, 1 a step missed, 2 refused, 3 the environment failed.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.core.errors import UsageError
from backend.core.text import one_line
from backend.home.paths import Home

if TYPE_CHECKING:
    from backend.trace.helm import Leg
    from backend.trace.schema import Trace

MAX_REPEATS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    check = actions.add_parser("check", help="refuse a trace that is malformed or unfair")
    drive = actions.add_parser("run", help="run a trace, and print its result as JSON")
    for made in (check, drive):
        made.add_argument("file", metavar="FILE", help="or a shipped trace, such as ship-local")
        made.add_argument("--root", metavar="DIR", type=Path, help="drive this firstmate checkout")
    drive.add_argument("--harness", metavar="H", help="scripted, or with --root claude")
    drive.add_argument("--remote", metavar="URL", default="", help="what {{remoteOrigin}} is")
    drive.add_argument("--evidence", metavar="DIR", type=Path, help="put the evidence under this")
    drive.add_argument("--keep", action="store_true", help="leave the home in place")
    drive.add_argument("--junit", metavar="FILE", type=Path, help="write a report for CI")
    either = drive.add_mutually_exclusive_group()
    either.add_argument("--watch", action="store_true", help="open the app on the driven home")
    either.add_argument("--repeat", metavar="N", type=int, help="give median and worst times")
    record = actions.add_parser("record", help="enter a result's proofs in a coverage table")
    record.add_argument("file", metavar="RESULT", type=Path)
    record.add_argument("--table", metavar="FILE", type=Path, default=Path("coverage.md"))


def run(args: argparse.Namespace) -> int:
    if args.action == "record":
        from backend.trace.coverage import record

        print("\n".join(record(args.file, args.table)))
        return 0
    if args.action == "check":
        trace = _checked(args)
        print(json.dumps({"feature": trace.feature, "ok": True, "steps": len(trace.steps)}))
        return 0
    try:
        return _drive(_checked(args), args)
    except (UsageError, OSError) as error:
        print(json.dumps({"feature": None, "pass": False, "error": str(error)}))
        _log(f"cockpit: {error}")
        return 2 if isinstance(error, UsageError) else 3


def _checked(args: argparse.Namespace) -> Trace:
    from backend.trace.fairness import refuse_unfair
    from backend.trace.schema import load_trace
    from cockpit.cli.main import command_names

    trace = load_trace(args.file)
    refuse_unfair(trace, args.root, command_names())
    return trace


def _drive(trace: Trace, args: argparse.Namespace) -> int:
    from backend.trace.reports import summed_up, write_junit
    from backend.trace.run import MISSED, run_trace
    from backend.trace.stage import SCRIPTED, Plan
    from cockpit.cli.commands.demo import pane_size

    harness = (args.harness or ("claude" if args.root else SCRIPTED)).lower()
    if args.root and harness == SCRIPTED:
        raise UsageError("the scripted harness knows only an own home; give --root a real agent")
    if args.repeat is not None and not 0 < args.repeat <= MAX_REPEATS:
        raise UsageError(f"--repeat takes a number from 1 to {MAX_REPEATS}")
    if args.watch and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("--watch opens the app, so it needs a terminal")
    plan = Plan(harness, args.root and args.root.resolve(), args.remote, args.keep, args.evidence)
    if args.watch:
        slowly = plan._replace(pace=1, pane_size=pane_size())
        outcomes = [run_trace(trace, slowly, lambda _: None, _view)]
    else:
        outcomes = [run_trace(trace, plan, _log)]
    while len(outcomes) < (args.repeat or 1) and outcomes[-1].code <= MISSED:
        outcomes.append(run_trace(trace, plan, _log))
    code, result = summed_up(outcomes) if args.repeat else outcomes[0]
    if args.junit:
        write_junit(args.junit, [outcome.result for outcome in outcomes])
    if "error" in result:
        _log(f"cockpit: {result['error']}")
    proof = ", which proves the machinery and not a model" * (harness == SCRIPTED)
    _log(f"{trace.feature} {'passed' if result['pass'] else 'failed'} on {harness}{proof}")
    print(json.dumps(result, indent=2))
    return code


def _view(home: Home, progress: Callable[[], Sequence[Leg]]) -> None:
    from cockpit.launch import open_app

    open_app(str(home.root), voyage=progress)


def _log(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)
