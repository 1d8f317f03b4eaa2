"""Push-to-talk. The models run in another process, so the caller never loads them."""

import shlex
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from backend.core.errors import CockpitError
from backend.core.text import one_line
from backend.extras.tables import enabled_voice, voice_settings
from backend.extras.voice.devices import Microphone, Sink, Source, Speaker
from backend.extras.voice.link import Link
from backend.extras.voice.wire import Turn
from backend.home.paths import Home
from backend.send.scripts import OWN_COMMAND

_TURN_SECONDS = 600


def voice_for(home: Home, source: Source | None = None, sink: Sink | None = None) -> Voice:
    """Return at once, with nothing started, or raise with how to turn voice on."""
    enabled_voice()
    return Voice([*OWN_COMMAND, "voice", "serve", "--home", str(home.root)], source, sink)


def voice_over_ssh(
    host: str, command: str, home: str | None, source: Source | None, sink: Sink | None
) -> Voice:
    """``command`` is for the remote shell, as the user wrote it."""
    serve = shlex.join(["voice", "serve", *(["--home", home] if home else [])])
    return Voice(["ssh", "-T", "--", host, f"{command} {serve}"], source, sink)


class Voice:
    """Every call blocks. ``cancel`` and ``close`` may come from any thread, at any time."""

    def __init__(self, argv: Sequence[str], source: Source | None, sink: Sink | None) -> None:
        settings = voice_settings()
        self._argv = argv
        self._source = source or Microphone(settings.microphone)
        self._sink = sink or Speaker(settings.speaker)
        self._link: Link | None = None
        self._busy = threading.RLock()
        self._silenced = threading.Event()
        self._rates: dict[str, int] = {}

    @property
    def listening(self) -> bool:
        return bool(self._rates)

    def warm_up(self, progress: Callable[[str], object] = str) -> None:
        """Load the models, which the first time downloads them. Once warm it returns at once."""
        with self._busy:
            if self._link and self._link.alive:
                return
            self._link = link = Link(self._argv)
            try:
                while (news := link.next(None))[0] != "ready":
                    progress(one_line(news[1]["text"]))
            except BaseException:
                link.close()
                raise

    def start(self) -> None:
        """Open the microphone. Whatever is being said stops."""
        self.cancel()
        with self._busy:
            self.warm_up()
            assert self._link
            speaker_rate = self._sink.open()
            try:
                rate = self._source.open(self._link.send_sound)
            except BaseException:
                self._sink.close()
                raise
            self._silenced.clear()
            self._rates = {"rate": rate, "speaker_rate": speaker_rate}

    def stop(self, known: Callable[[Turn], object] = str) -> Turn:
        """Close the microphone, and answer aloud. ``known`` gets the turn before it is spoken."""
        with self._busy:
            rates, self._rates = self._rates, {}
            if not (rates and self._link):
                raise CockpitError("voice is not listening")
            try:
                self._source.close()
                self._link.send("end", b"", **rates)
                return self._play_answer(self._link, known)
            except BaseException:
                self._link.close()  # Half a turn must not be taken for part of the next.
                raise
            finally:
                self._sink.close()

    def cancel(self) -> None:
        """Drop what is being recorded. After ``stop`` it only silences: a note is still filed."""
        self._silenced.set()
        if not self._rates:
            return
        with self._busy:
            if self._rates and self._link:
                self._rates = {}
                with suppress(CockpitError):
                    self._source.close()
                self._sink.close()
                self._link.send("cancel")

    def close(self) -> None:
        """Free the models' memory. A later ``start`` loads them again."""
        self.cancel()
        if self._link:
            self._link.close()

    def _play_answer(self, link: Link, known: Callable[[Turn], object]) -> Turn:
        told = link.next(_TURN_SECONDS)[1]
        heard, said, note_id = (one_line(told[name]) for name in ("heard", "said", "note_id"))
        turn = Turn(heard, said, note_id, tuple(map(one_line, told["links"])))
        known(turn)
        while (news := link.next(_TURN_SECONDS))[0] != "done":
            self._sink.play(news[1]["pcm"], self._silenced)
        return turn
