"""Reading a scripted agent's keys and pastes, as a coding agent's composer does."""

import codecs
import os
import re
import select
import signal
import termios
import tty

from backend.demo.console import Console

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b\r|[^\x00-\x1f\x7f]+|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(\[[0-?]*|O)?")
_NEW_LINE = ("\n", "\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~")
_ESCAPE_SECONDS = 0.03
_FRAME_SECONDS = 1 / 3


class Quit(Exception):
    """The person at the keyboard ended the agent."""


def read_keys(console: Console) -> None:
    """Run until the terminal closes, or until /exit, or ctrl+d in an empty composer."""
    saved = termios.tcgetattr(0)
    nudged, nudge = os.pipe()
    signal.signal(signal.SIGWINCH, lambda *_: os.write(nudge, b"."))
    decoder, pending = codecs.getincrementaldecoder("utf-8")("replace"), ""
    tty.setraw(0, termios.TCSANOW)
    os.write(1, b"\x1b[?2004h\x1b[?7l")  # Bracketed paste on; we wrap rows ourselves.
    try:
        while True:
            ready = select.select(
                [0, nudged], [], [], _ESCAPE_SECONDS if pending else _FRAME_SECONDS
            )[0]
            if nudged in ready:
                os.read(nudged, 64)
            if 0 in ready:
                if not (data := os.read(0, 1 << 16)):
                    return
                pending += decoder.decode(data)
            changed = bool(ready or pending)
            pending = feed(console, pending, settled=not ready)
            if changed or (console.busy and not console.asking):
                console.draw()
    except Quit:
        os.write(1, b"\x1b[?2004l\x1b[?7h\r\n\r\n\r\n")
        termios.tcsetattr(0, termios.TCSANOW, saved)


def feed(console: Console, text: str, *, settled: bool) -> str:
    """Act on every whole key in ``text``, and return the rest."""
    while text:
        if text.startswith(_PASTE_START):
            pasted, ended, rest = text[len(_PASTE_START) :].partition(_PASTE_END)
            if not ended:
                break
            if not console.asking:
                _insert(console, re.sub(r"\r\n?", "\n", pasted))
            text = rest
        elif _UNFINISHED.fullmatch(text) and not settled:
            break
        elif key := _KEY.match(text):
            (_choose if console.asking else _edit)(console, key[0].replace("\x1bO", "\x1b["))
            text = text[key.end() :]
    return text


def _choose(console: Console, key: str) -> None:
    verdicts = {"\r": console.choice == 0, "1": True, "y": True, "2": False, "n": False}
    if key in ("\x1b[A", "\x1b[B"):
        console.choice = 1 - console.choice
    elif key in verdicts or key in ("\x1b", "\x03"):
        console.asking = ""
        console.verdicts.put(verdicts.get(key, False))


def _edit(console: Console, key: str) -> None:
    draft, at = console.draft, console.cursor
    moves = {"\x1b[D": at - 1, "\x1b[C": at + 1}
    moves |= dict.fromkeys(("\x01", "\x1b[H", "\x1b[1~"), 0)
    moves |= dict.fromkeys(("\x05", "\x1b[F", "\x1b[4~"), len(draft))
    erases = {"\x7f": at - 1, "\x08": at - 1, "\x15": 0, "\x17": draft[:at].rstrip().rfind(" ") + 1}
    if (key == "\x04" and not draft) or (key == "\r" and draft.strip() in ("/exit", "/quit")):
        raise Quit
    if key == "\r" and draft.strip():
        console.draft, console.cursor = "", 0
        console.add("heard", draft.strip())
        console.heard.put(draft.strip())
    elif key == "\x03" and draft:
        console.draft, console.cursor = "", 0
    elif key in ("\x1b", "\x03") and console.busy:
        console.heard.put(None)
    elif key in moves:
        console.cursor = max(0, min(len(draft), moves[key]))
    elif key in erases:
        console.cursor = max(0, erases[key])
        console.draft = draft[: console.cursor] + draft[at:]
    elif key in _NEW_LINE:
        _insert(console, "\n")
    elif key[0] >= " ":
        _insert(console, key)


def _insert(console: Console, text: str) -> None:
    console.draft = console.draft[: console.cursor] + text + console.draft[console.cursor :]
    console.cursor += len(text)
