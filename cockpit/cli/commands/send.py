"""Send a marked message, an answer or a key to an agent.

Exit 0: delivered. 1: not sent. 2: usage. 3: typed but unconfirmed, so look before you repeat it.
"""

import argparse
import os
import time
from contextlib import suppress

from backend.core.errors import CockpitError, UsageError
from backend.fleet.snapshot import FIRST_MATE
from backend.fleet.survey import Surveyor
from backend.home.paths import Home, find_home
from backend.home.supervision import judge_watcher
from backend.send import orders
from backend.send.outbox import Outbox
from backend.send.plan import watcher_warning
from backend.send.speaker import given_text, speaking_agent
from backend.send.target import resolve
from backend.tmux.runner import Tmux, default_tmux
from cockpit.cli.receipts import print_receipt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("selector", help="a task's id, first-mate, or session:window")
    # Not "*", which argparse would fill with nothing on meeting an option after the selector.
    text = parser.add_argument("text", nargs="+", help="the message, or - for standard input")
    text.required = False
    parser.add_argument(
        "--resolve-key",
        metavar="K",
        action="append",
        default=[],
        help="close this open question once the message is delivered",
    )
    parser.add_argument("--key", metavar="NAME", help="press one key, such as Enter, Escape or C-c")


def run(args: argparse.Namespace) -> int:
    if (args.key is None) == (args.text is None) or (args.key and args.resolve_key):
        raise UsageError("give either text, with any --resolve-key, or one --key")
    if os.environ.get("NO_MISTAKES_GATE"):
        raise CockpitError("not sent: a no-mistakes gate agent may not steer the fleet")
    home, tmux, agent = find_home(args.home), default_tmux(), speaking_agent()
    target = resolve(home, args.selector)
    if agent and not target.is_task:
        raise CockpitError("not sent: unmarked text would pass for the captain's; name a task")
    if args.key is None:
        order = orders.message(target.name, given_text(args.text), args.resolve_key)
    else:
        order = orders.keypress(target.name, args.key)
    receipt = Outbox(home, tmux).deliver(order._replace(agent=agent)).receipt
    who = "the first mate" if target.name == FIRST_MATE else target.name
    print_receipt(str(receipt._replace(state=f"{receipt.state} to {who}")), receipt.delivered)
    if target.is_task:
        with suppress(CockpitError, OSError):
            _warn_of_watcher(home, tmux)
    return receipt.exit_code


def _warn_of_watcher(home: Home, tmux: Tmux) -> None:
    mate = Surveyor(home, tmux).survey({}).first_mate
    busy = bool(mate.glance and mate.glance.busy)
    watcher = judge_watcher(
        home, needed=True, harness=mate.endpoint.harness, mid_turn=busy, now=time.time()
    )
    if warning := watcher_warning(watcher):
        print_receipt(f"warning: {warning}", False)
