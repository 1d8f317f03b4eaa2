"""A task's life in an own home: start, hold, promote, land and clean up."""

import argparse
import sys
from collections.abc import Callable, Sequence

from backend.core.text import plain
from backend.crew.own import own_home, refuse_workers
from backend.home.paths import Home
from backend.home.status_line import VERBS
from backend.send.marker import with_newlines
from backend.send.speaker import given_text, speaking_agent

INSTEAD = "ask the first mate"

_TEXT = "the text, or - to read it from standard input"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def action(name: str, about: str, *, text: bool = False) -> argparse.ArgumentParser:
        made = actions.add_parser(name, help=about, description=about)
        made.add_argument("id", metavar="ID")
        if text:
            # Not nargs="?", which argparse fills with nothing when options come in between.
            made.add_argument("text", metavar="TEXT", default="", help=_TEXT).required = False
        return made

    start = action("start", "start a worker on new work, or on queued work", text=True)
    queue = action("queue", "file work without starting it", text=True)
    for made in (start, queue):
        made.add_argument("--project", metavar="NAME", default="", required=made is queue)
        made.add_argument("--scout", action="store_true", help="report, and change nothing")
    queue.add_argument("--blocked-by", metavar="ID", action="append", default=[])
    hold = action("hold", "hold work, or a new question, for the captain")
    hold.add_argument("--reason", required=True)
    hold.add_argument("--until", metavar="YYYY-MM-DD", default="")
    hold.add_argument("--title", default="", help="needed if the id is new")
    answer = action("answer", "record the captain's answer to a hold", text=True)
    either = answer.add_mutually_exclusive_group()
    either.add_argument("--release", action="store_true", help="free the work; do not close it")
    either.add_argument("--close", action="store_true", help="drop the work")
    action("promote", "turn a scout into a ship", text=True)
    relaunch = action("relaunch", "restart a task's agent, keeping its work")
    relaunch.add_argument("--note", default="", help="what the new agent should know")
    mate = action("secondmate", "start a standing agent with this scope", text=True)
    for made in (start, relaunch, mate):
        made.add_argument("--harness", metavar="H", default="")
    land = action("land", "merge a ship's work")
    land.add_argument("--method", choices=("squash", "merge", "rebase"), default="squash")
    action("cleanup", "remove a task whose work has landed")
    report = actions.add_parser("report", help="for a worker: add a line to your status log")
    report.add_argument("verb", choices=[verb for verb in VERBS if verb != "captain-held"])
    report.add_argument("text", metavar="NOTE", help=_TEXT)
    report.add_argument("--key", default="", help="names a decision, so that it can be answered")
    turn = actions.add_parser("turn", help="for a harness's hooks: a turn starts or ends")
    turn.add_argument("state", choices=("busy", "idle"))


def run(args: argparse.Namespace) -> int:
    home = own_home(args.home, INSTEAD)
    if "text" in args:
        args.text = with_newlines(given_text([args.text]))
    if args.action in ("report", "turn"):
        from backend.crew import turns

        if args.action == "report":
            turns.report(home, args.verb, args.text, args.key)
        else:
            turns.note_turn(home, args.state)
        return 0
    refuse_workers(home, f"use task {args.action}")
    print(plain(_ACTIONS[args.action](home, args)))
    return 0


def clean_up(home: Home, task_id: str, confirmed: Sequence[str] = ()) -> str:
    from backend.crew.cleanup import cleanup_task
    from backend.extras.duties import cleanup_blockers
    from backend.tmux.runner import default_tmux

    cleanup_task(home, default_tmux(), task_id, blockers=cleanup_blockers(), confirmed=confirmed)
    return _told(home, f"{'discarded' if confirmed else 'cleaned up'} {task_id}")


def _start(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.start import start_task
    from backend.tmux.runner import default_tmux

    options = {"scout": args.scout, "harness": args.harness}
    meta = start_task(home, default_tmux(), args.id, args.project, args.text, **options)
    return _told(home, f"started {args.id}, a {meta.kind} on branch {meta.get('branch')}")


def _queue(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.start import queue_task

    queue_task(home, args.id, args.project, args.text, scout=args.scout, blocked_by=args.blocked_by)
    return _told(home, f"queued {args.id}")


def _hold(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.holds import hold_task

    hold_task(home, args.id, args.reason, args.until, args.title)
    if args.until:
        return _told_if_typed(home, f"held {args.id} until {args.until}")
    return _told(home, f"held {args.id} for the captain")


def _answer(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.holds import answer_hold

    outcome = answer_hold(home, args.id, args.text, release=args.release, close=args.close)
    _told_if_typed(home, f"{outcome} the hold on {args.id}: {args.text}")
    return f"{outcome}: {args.id}"


def _promote(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.changes import promote_task
    from backend.tmux.runner import default_tmux

    promote_task(home, default_tmux(), args.id, args.text)
    return _told(home, f"promoted {args.id} to a ship")


def _relaunch(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.changes import relaunch_task
    from backend.tmux.runner import default_tmux

    relaunch_task(home, default_tmux(), args.id, args.note, args.harness)
    return _told_if_typed(home, f"relaunched {args.id}")


def _secondmate(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.secondmates import add_secondmate
    from backend.tmux.runner import default_tmux

    child = add_secondmate(home, default_tmux(), args.id, args.text, args.harness)
    return _told(home, f"started the secondmate {args.id} in {child.root}")


def _land(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.land import land_task

    return _told(home, f"landed {args.id} {land_task(home, args.id, args.method)}")


def _cleanup(home: Home, args: argparse.Namespace) -> str:
    from backend.crew.cleanup import WouldLose

    try:
        return clean_up(home, args.id)
    except WouldLose as refusal:
        if speaking_agent() or not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        listed = "".join(f"  {loss}\n" for loss in refusal.losses)
        question = f"Type {args.id} to discard this for ever, or press Enter to keep it: "
        print(f"{args.id} has not landed:\n{listed}{question}", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip() != args.id:
            raise
        return clean_up(home, args.id, refusal.losses)


def _told(home: Home, deed: str) -> str:
    from backend.watch.queue import told

    return told(home, deed)


def _told_if_typed(home: Home, deed: str) -> str:
    """When the app's outbox runs one of these, it tells the first mate itself."""
    return _told(home, deed) if sys.stdout.isatty() else deed


_ACTIONS: dict[str, Callable[[Home, argparse.Namespace], str]] = {
    "start": _start,
    "queue": _queue,
    "hold": _hold,
    "answer": _answer,
    "promote": _promote,
    "relaunch": _relaunch,
    "secondmate": _secondmate,
    "land": _land,
    "cleanup": _cleanup,
}
