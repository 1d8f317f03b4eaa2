"""Leave the first mate a note without interrupting it, and see what became of your notes."""

import argparse
import sys

from backend.core.errors import CockpitError
from backend.core.text import counted, one_line, plain
from backend.home.inbox import acknowledge_note, read_notes, reply_to_note
from backend.home.paths import Home, find_home
from backend.send import orders
from backend.send.outbox import Outbox
from backend.send.speaker import given_text, speaking_agent
from backend.tmux.runner import default_tmux
from cockpit.cli.receipts import print_receipt

_TEXT = "the text, or - for standard input"
_EXCERPT_CHARS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    note = actions.add_parser("note", help="save a note and queue one wake for it")
    note.add_argument("text", nargs="+", help=_TEXT)
    note.add_argument("--request-id", metavar="ID", default="", help="makes it safe to repeat")
    note.set_defaults(action=_note)
    status = actions.add_parser("status", help="show each note's state and reply")
    status.set_defaults(action=_status)
    say = actions.add_parser("say", help="transcribe a recording, or the microphone, as a note")
    say.add_argument(
        "file", metavar="WAV", nargs="?", help="any audio file, or - for standard input"
    )
    say.set_defaults(action=_say)
    ask = actions.add_parser(
        "ask", help="ask a model a side question; the first mate never sees it"
    )
    ask.add_argument("text", metavar="QUESTION", nargs="+", help=_TEXT)
    ask.set_defaults(action=_ask)
    pending = actions.add_parser("list", help="first mate: print the pending notes in full")
    pending.set_defaults(action=_list)
    ack = actions.add_parser("ack", help="first mate: mark notes as picked up")
    ack.add_argument("ids", metavar="ID", nargs="+")
    ack.set_defaults(action=_ack)
    reply = actions.add_parser("reply", help="first mate: answer a note, which also picks it up")
    reply.add_argument("id", metavar="ID")
    reply.add_argument("text", nargs="+", help=_TEXT)
    reply.set_defaults(action=_reply)


def run(args: argparse.Namespace) -> int:
    return int(args.action(find_home(args.home), args) or 0)


def _note(home: Home, args: argparse.Namespace) -> int:
    _refuse_agents()
    order = orders.note(given_text(args.text), args.request_id)
    return _report(Outbox(home, default_tmux()).deliver(order))


def _say(home: Home, args: argparse.Namespace) -> int:
    from backend.extras.voice.dictation import dictate
    from cockpit.cli.commands.voice import show_progress

    _refuse_agents()
    source = args.file or (_record if sys.stdin.isatty() else "-")
    order = dictate(home, default_tmux(), source, show_progress)
    code = _report(order)
    print(order.text)
    return code


def _record() -> bytes:
    from backend.extras.tables import voice_settings
    from backend.extras.voice.devices import Microphone
    from backend.extras.voice.wav import wav_bytes
    from cockpit.cli.commands.voice import pressed_enter

    microphone, blocks = Microphone(voice_settings().microphone), list[bytes]()
    rate = microphone.open(blocks.append)
    try:
        pressed_enter("listening; Enter to finish, ctrl+c to drop it")
    finally:
        microphone.close()
    return wav_bytes(b"".join(blocks), rate)


def _ask(home: Home, args: argparse.Namespace) -> None:
    from backend.extras.ask import ask

    print(ask(home, given_text(args.text)))


def _refuse_agents() -> None:
    if speaking_agent():
        raise CockpitError("the inbox is for the captain's own words; use your status log")


def _report(order: orders.Order) -> int:
    delivered = order.receipt.delivered
    print_receipt(f"queued {order.note_id}" if delivered else str(order.receipt), delivered)
    return order.receipt.exit_code


def _status(home: Home, _: argparse.Namespace) -> None:
    from backend.fleet.reader import read_fleet
    from backend.send.progress import note_state, why_notes_wait

    notes = read_notes(home)
    snapshot = read_fleet(home, default_tmux())
    states = [note_state(snapshot, note) for note in notes]
    for note, state in zip(notes, states, strict=True):
        words = one_line(note.body)
        cut = "…" * (len(words) > _EXCERPT_CHARS)
        print(f"{note.id}  {state:13}  {words[:_EXCERPT_CHARS]}{cut}")
        if note.reply is not None:
            print(f"    reply: {one_line(note.reply)}")
    waiting = sum(state in ("queued", "not announced") for state in states)
    print(
        "; ".join(filter(None, [f"{counted(waiting, 'note')} waiting", why_notes_wait(snapshot)]))
    )


def _list(home: Home, _: argparse.Namespace) -> None:
    pending = [note for note in read_notes(_own(home)) if not note.handled]
    for note in pending:
        print(f"--- note {note.id} ({one_line(note.source)})\n{plain(note.body)}")
    print(f"{counted(len(pending), 'note')} pending")


def _ack(home: Home, args: argparse.Namespace) -> None:
    for note_id in args.ids:
        acknowledge_note(_own(home), note_id)
        print(f"picked up {note_id}")


def _reply(home: Home, args: argparse.Namespace) -> None:
    reply_to_note(_own(home), args.id, orders.note(given_text(args.text)).text)
    acknowledge_note(home, args.id)
    print(f"replied to {args.id}")


def _own(home: Home) -> Home:
    if not home.own:
        raise CockpitError(
            "in a firstmate home the first mate handles notes with its own scripts; "
            "`cockpit inbox status` shows them"
        )
    return home
