"""A stand-in agent with a composer like Claude's. It records every byte, and every turn.

Run as a script, it needs only the standard library. Tests use ``start_agent`` and ``start_task``.
"""

import argparse
import codecs
import json
import os
import re
import select
import time
import tty
from pathlib import Path

_KEY = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|\r|[^\r\x1b]+|\x1b(?!\[)", re.DOTALL)


class ComposerAgent:
    def __init__(self, fleet, pane, files):
        self.fleet, self.pane, self._files = fleet, pane, files

    @property
    def received(self):
        return self._files.with_suffix(".received").read_bytes()

    @property
    def turns(self):
        """What was submitted, in order."""
        lines = self._files.with_suffix(".turns").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def screen(self):
        return self.fleet.server.run("capture-pane", "-p", "-t", self.pane)

    def type(self, text):
        """Type as a person at the pane would."""
        self.fleet.server.run("send-keys", "-t", self.pane, "-H", *text.encode().hex(" ").split())


def start_agent(fleet, window, *options, harness="claude"):
    """Open a window with the stand-in in it. ``options`` are this script's."""
    from tests.support.waiting import until

    files = fleet.scratch / f"composer-{os.urandom(4).hex()}"
    pane = fleet.window(window, f"exec {fleet.program(harness, __file__, files, *options)}")
    agent = ComposerAgent(fleet, pane, files)
    until(lambda: "stand-in" in agent.screen(), agent.screen)
    return agent


def start_task(fleet, task_id, *options, lines=(), harness="claude", **meta):
    agent = start_agent(fleet, f"fm-{task_id}", *options, harness=harness)
    fleet.record(task_id, *lines, harness=harness, **meta)
    return agent


def _draw(options, draft):
    width = os.get_terminal_size().columns
    rows = ["stand-in", "Working... esc to interrupt" * options.busy]
    if options.dialog:
        rows += ["Do you want to proceed?", "❯ 1. Yes", "  2. No", ""]
        text = "\r\n".join(rows)
    else:
        shown = f"[Pasted text, {len(draft)} characters]" if len(draft) > 1000 else draft
        step = width // 2 - 2
        parts = [p[i : i + step] for p in shown.split("\n") for i in range(0, len(p) or 1, step)]
        rows += ["─" * width, "❯ " * (not options.no_glyph) + "\r\n  ".join(parts)]
        text = "\r\n".join(rows) + f"\x1b7\r\n{'─' * width}\x1b8"
    os.write(1, f"\x1b[H\x1b[J{text}".encode())


def _main():
    parser = argparse.ArgumentParser()
    parser.add_argument("files", type=Path)
    parser.add_argument("--ignore-enters", type=int, default=0)
    parser.add_argument("--clear-after", type=float, default=0, help="seconds; Enter repeats it")
    for flag in ("--busy", "--dialog", "--dialog-on-text", "--no-glyph", "--no-bracketed-paste"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    tty.setraw(0)
    os.write(1, b"" if options.no_bracketed_paste else b"\x1b[?2004h")
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    draft, unread, clear_at = "", "", None
    with (
        open(options.files.with_suffix(".received"), "ab", buffering=0) as received,
        open(options.files.with_suffix(".turns"), "a", buffering=1) as turns,
    ):
        _draw(options, draft)
        while True:
            if select.select([0], [], [], clear_at and max(0, clear_at - time.monotonic()))[0]:
                if not (data := os.read(0, 1 << 16)):
                    return
                received.write(data)
                unread += decode(data)
                if unread.startswith("\x1b[200~") and "\x1b[201~" not in unread[-len(data) - 6 :]:
                    continue
            while key := _KEY.match(unread):
                unread = unread[key.end() :]
                if key[0] == "\x1b":
                    options.dialog = False
                elif key[0] == "\x15":
                    draft = ""
                elif key[0] != "\r":
                    draft += key[0] if key[1] is None else key[1]
                    options.dialog = options.dialog or options.dialog_on_text
                elif options.ignore_enters:
                    options.ignore_enters -= 1
                elif draft:
                    print(json.dumps(draft), file=turns)
                    if options.clear_after:
                        clear_at = time.monotonic() + options.clear_after
                    else:
                        draft = ""
            if clear_at and time.monotonic() >= clear_at:
                draft, clear_at = "", None
            _draw(options, draft)


if __name__ == "__main__":
    _main()
