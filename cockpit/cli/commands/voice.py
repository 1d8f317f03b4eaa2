"""Talk to the fleet: Enter starts a turn, and Enter ends it.

A question about the fleet is answered aloud. Anything else is queued as a note.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from backend.core.errors import CockpitError
from backend.home.paths import find_home
from backend.send.speaker import speaking_agent

if TYPE_CHECKING:
    from backend.extras.voice.talk import Voice
    from backend.extras.voice.wire import Turn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ssh", metavar="HOST", help="be the microphone and speaker of HOST")
    parser.add_argument(
        "--remote-command", metavar="COMMAND", default="cockpit", help="how HOST runs the cockpit"
    )
    parser.add_argument("--wav", metavar="FILE", type=Path, help="take one turn from a mono WAV")
    parser.add_argument("--save", metavar="FILE", type=Path, help="write the answer as a WAV")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("status", help="print as JSON all that voice may say")
    actions.add_parser("serve", help="run the models; cockpit voice starts this itself")


def run(args: argparse.Namespace) -> int:
    if args.action == "status":
        _print_status(args)
    elif speaking_agent():
        raise CockpitError("voice is for the captain's own words")
    elif args.action == "serve":
        from backend.extras.voice.engine import serve
        from backend.tmux.runner import default_tmux

        serve(find_home(args.home), default_tmux())
    else:
        voice = _voice(args)
        try:
            voice.warm_up(show_progress)
            if args.wav:
                voice.start()
                voice.stop(_show)
            else:
                _converse(voice)
        finally:
            voice.close()
    return 0


def show_progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _print_status(args: argparse.Namespace) -> None:
    from backend.extras.voice.report import fleet_report
    from backend.fleet.reader import read_fleet
    from backend.tmux.runner import default_tmux

    print(json.dumps(fleet_report(read_fleet(find_home(args.home), default_tmux()))))


def _voice(args: argparse.Namespace) -> Voice:
    from backend.extras.voice.talk import voice_for, voice_over_ssh
    from backend.extras.voice.wav import WavSink, WavSource

    source, sink = args.wav and WavSource(args.wav), args.save and WavSink(args.save)
    if args.ssh:
        return voice_over_ssh(args.ssh, args.remote_command, args.home, source, sink)
    return voice_for(find_home(args.home), source, sink)


def _converse(voice: Voice) -> None:
    while pressed_enter("Enter to talk, ctrl+d to leave"):
        voice.start()
        if not pressed_enter("listening; Enter to finish"):
            return
        voice.stop(_show)


def pressed_enter(prompt: str) -> bool:
    if sys.stdin.isatty():
        import termios

        # A press made while it was speaking must not open the microphone unseen.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(f"{prompt} ", end="", file=sys.stderr, flush=True)
    return bool(sys.stdin.readline())


def _show(turn: Turn) -> None:
    note = f" ({turn.note_id})" if turn.note_id else ""
    lines = [f"you: {turn.heard}"] * bool(turn.heard) + [f"cockpit: {turn.said}{note}"]
    print(*lines, *turn.links, sep="\n", flush=True)
