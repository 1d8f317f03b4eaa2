"""The models' side of a conversation. It is a process of its own, here or at the end of an ssh.

It can read the fleet and file a note, and nothing else.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

from backend.core.errors import CockpitError
from backend.core.text import one_line
from backend.extras.activity import note_activity, noting_errors
from backend.extras.installed import needing
from backend.extras.tables import enabled_voice
from backend.extras.voice.notes import file_note
from backend.extras.voice.questions import answer_to, topics_of
from backend.extras.voice.report import fleet_report, read_scope
from backend.extras.voice.wire import MAX_SECONDS, RATE, Turn, receive, send
from backend.fleet.reader import read_fleet
from backend.home.paths import Home
from backend.send.receipt import UNCONFIRMED
from backend.tmux.runner import Tmux

_MAX_RATE = 384_000
_NOTED = "Noted. It is queued for the first mate."


def serve(home: Home, tmux: Tmux) -> None:
    """Hold turns over standard input and output, until the other side hangs up."""
    with open(os.dup(1), "wb") as wire:
        os.dup2(2, 1)  # Whatever a library prints must not land in the middle of a message.
        try:
            with noting_errors(home, "voice"):
                engine = _Engine(home, tmux, wire)
        except (CockpitError, OSError) as error:
            send(wire, "error", text=str(error))
            return
        send(wire, "ready")
        recorded = bytearray()
        for kind, message in receive(sys.stdin.buffer):
            if kind == "sound":
                recorded += message["pcm"] if len(recorded) <= 2 * _MAX_RATE * MAX_SECONDS else b""
                continue
            if kind == "end":
                try:
                    with noting_errors(home, "voice"):
                        engine.take_turn(bytes(recorded), message["rate"], message["speaker_rate"])
                except (CockpitError, OSError) as error:
                    with suppress(OSError):
                        send(wire, "error", text=str(error))
            recorded.clear()


class _Engine:
    def __init__(self, home: Home, tmux: Tmux, wire: IO[bytes]) -> None:
        self._home, self._tmux, self._wire = home, tmux, wire
        self._settings = enabled_voice()
        read_scope(home)
        with needing("voice"):
            from backend.extras.voice.hearing import Ears
            from backend.extras.voice.speaking import Mouth
        self._ears = Ears(self._settings, self._progress)
        self._mouth = Mouth(self._settings, self._progress)
        self._reader = ThreadPoolExecutor(1)
        self._ears.warm_up()
        self._mouth.rehearse(_NOTED)

    def take_turn(self, pcm: bytes, rate: int, speaker_rate: int) -> None:
        from backend.extras.voice.recordings import from_pcm, resampled

        seconds = len(pcm) / 2 / rate
        if seconds > MAX_SECONDS:
            raise CockpitError(
                f"the microphone was left on for {MAX_SECONDS // 60} minutes; nothing was filed"
            )
        fleet = self._reader.submit(read_fleet, self._home, self._tmux)
        heard = self._ears.hear(from_pcm(resampled(pcm, rate, RATE)), hurry=True)
        if not heard:
            turn, deed = Turn("", "I heard nothing."), "heard nothing"
        elif topics := topics_of(heard):
            said, links = answer_to(topics, fleet_report(fleet.result()))
            turn, deed = Turn(heard, said, "", links), "answered a question"
        else:
            turn, deed = self._queue(heard, seconds), "queued a note"
        send(self._wire, "turn", **turn._asdict())
        for sentence in self._mouth.say(turn.said, speaker_rate):
            send(self._wire, "sound", sentence)
        note_activity(self._home, "voice", deed)
        send(self._wire, "done")

    def _queue(self, heard: str, seconds: float) -> Turn:
        order = file_note(self._home, self._tmux, heard, self._settings.whisper, seconds)
        if order.receipt.delivered:
            return Turn(heard, _NOTED, order.note_id)
        fate = "" if order.receipt.state == UNCONFIRMED else "the note was not filed: "
        raise CockpitError(one_line(f"{fate}{order.receipt.reason}. You said: {heard}"))

    def _progress(self, text: str) -> None:
        send(self._wire, "progress", text=text)
