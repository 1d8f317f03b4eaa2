"""Hear the owner's mentions on X and Discord, and answer them in public.

Exit 0 done, 1 not posted, 2 usage, 3 may have been posted, 9 no follow-ups left.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from backend.core.errors import CockpitError, UsageError
from backend.core.files import read_text
from backend.core.text import counted, plain
from backend.crew.own import Refused, own_home, refuse_workers
from backend.home.paths import Home, find_home
from backend.send.speaker import given_text, speaking_agent

if TYPE_CHECKING:
    from backend.extras.relay.message import Post

_ITS_OWN_SCRIPTS = "the first mate polls and replies there, and cockpit relay status shows it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("poll", help="queue one wake for each new mention")
    status = actions.add_parser("status", help="show the records, or one mention; no network")
    status.add_argument("mention", metavar="MENTION", nargs="?")
    reply = actions.add_parser("reply", help="answer a mention")
    reply.add_argument("mention", metavar="MENTION")
    dismiss = actions.add_parser("dismiss", help="drop a mention with no reply")
    dismiss.add_argument("mention", metavar="MENTION")
    link = actions.add_parser("link", help="tie a task to a mention, and promise a final reply")
    link.add_argument("id", metavar="TASK")
    link.add_argument("mention", metavar="MENTION")
    link.add_argument("--no-promise", action="store_true", help="allow follow-ups, but owe none")
    followup = actions.add_parser("followup", help="post news of a linked task")
    followup.add_argument("id", metavar="TASK")
    followup.add_argument("--final", action="store_true", help="the outcome: keeps the promise")
    retire = actions.add_parser("retire", help="captain: let a task off its promise")
    retire.add_argument("id", metavar="TASK")
    for posting in (reply, followup):
        # Not "?": before Python 3.12 that takes its empty value ahead of any option.
        text = posting.add_argument("text", metavar="TEXT", help="or - for standard input")
        text.required = False
        posting.add_argument("--text-file", metavar="FILE", type=Path, help="in place of TEXT")
        posting.add_argument("--image", metavar="FILE", type=Path)
        posting.add_argument("--again", action="store_true", help="captain: it never arrived")


def run(args: argparse.Namespace) -> int:
    if args.action == "status":
        print(*_status(find_home(args.home), args.mention), sep="\n")
        return 0
    home = own_home(args.home, _ITS_OWN_SCRIPTS)
    refuse_workers(home, "use Relay")
    if speaking_agent() and (args.action == "retire" or getattr(args, "again", False)):
        raise Refused("only the captain may repeat a post or retire a promise")
    from backend.extras.relay.service import Spent
    from backend.extras.web import NoAnswer

    try:
        print(plain(_act(home, args)))
    except (Spent, NoAnswer) as error:
        print(f"cockpit: {plain(str(error))}", file=sys.stderr)
        return 9 if isinstance(error, Spent) else 1 if args.action == "poll" else 3
    return 0


def _act(home: Home, args: argparse.Namespace) -> str:
    from backend.extras.relay import answers, followups, links, poll

    if args.action == "poll":
        return "\n".join(f"x-mention {id_}" for id_ in poll.poll_relay(home)) or "no new mention"
    if args.action == "reply":
        sent = answers.reply(home, args.mention, _text(args), args.image, again=args.again)
        return _posted(home, sent)
    if args.action == "followup":
        flags = {"final": args.final, "again": args.again}
        return _posted(home, followups.follow_up(home, args.id, _text(args), args.image, **flags))
    if args.action == "dismiss":
        answers.dismiss(home, args.mention)
        return _unless_dry(home, args.mention, f"dismissed {args.mention}")
    if args.action == "link":
        links.link(home, args.id, args.mention, promise=not args.no_promise)
        return f"linked {args.id} to {args.mention}" + "; it owes a final reply" * (
            not args.no_promise
        )
    links.release(home, args.id)
    return f"{args.id} owes no final reply now"


def _text(args: argparse.Namespace) -> str:
    if (args.text is None) == (args.text_file is None):
        raise UsageError("give the text, - for standard input, or --text-file")
    if args.text is not None:
        return given_text([args.text])
    if (text := read_text(args.text_file)) is None:
        raise CockpitError(f"not posted: there is no file at {args.text_file}")
    return text


def _posted(home: Home, post: Post) -> str:
    request_id = post.body["request_id"]
    done = _unless_dry(
        home, request_id, f"posted {counted(post.messages, 'message')} to {request_id}"
    )
    return done + "; the text ran past FMX_X_THREAD_MAX, so its end was dropped" * post.cut


def _unless_dry(home: Home, request_id: str, done: str) -> str:
    from backend.extras.relay.records import OUTBOX, record_path
    from backend.extras.relay.settings import read_relay

    dry = read_relay(home, dry_run_will_do=True).dry_run
    return f"dry run: wrote {record_path(home, OUTBOX, request_id)}" if dry else done


def _status(home: Home, request_id: str | None) -> list[str]:
    from backend.extras.overview import extra_named
    from backend.extras.relay.settings import read_relay
    from backend.extras.relay.status import mention_lines, record_lines

    if request_id:
        return list(mention_lines(home, request_id))
    extra = extra_named(home, "relay")
    state = f"off: {extra.how}"
    if extra.on:
        state = "on, in a dry run: nothing is posted" if read_relay(home).dry_run else "on"
    return [f"Relay is {state}", *record_lines(home), *extra.history()]
