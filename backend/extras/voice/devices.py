"""Where sound comes from and goes to: mono s16le, each device at its own rate."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from backend.core.errors import CockpitError
from backend.extras.installed import not_installed
from backend.extras.voice.wire import MAX_SECONDS

_BLOCK_SECONDS = 0.02


class Source(Protocol):
    def open(self, deliver: Callable[[bytes], object]) -> int:
        """Start delivering sound, from any thread, and return its rate."""

    def close(self) -> None:
        """Return once the last of the sound is delivered."""


class Sink(Protocol):
    def open(self) -> int:
        """Get ready to play, and return the rate."""

    def play(self, pcm: bytes, silenced: threading.Event) -> None: ...

    def close(self) -> None: ...


class Microphone:
    """It is open only from one press to the next."""

    def __init__(self, name: str = "") -> None:
        self._name = name or None
        self._closing = threading.Event()
        self._reading: threading.Thread | None = None
        self._failure: CockpitError | None = None

    def open(self, deliver: Callable[[bytes], object]) -> int:
        with _portaudio("microphone") as sounddevice:
            stream = sounddevice.RawInputStream(device=self._name, channels=1, dtype="int16")
            stream.start()
        self._closing.clear()
        self._reading = threading.Thread(target=self._read, args=(stream, deliver), daemon=True)
        self._reading.start()
        return int(stream.samplerate)

    def close(self) -> None:
        self._closing.set()
        if self._reading:
            self._reading.join()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _read(self, stream: Any, deliver: Callable[[bytes], object]) -> None:
        try:
            with _portaudio("microphone"):
                for _ in range(int((MAX_SECONDS + 5) / _BLOCK_SECONDS)):
                    if self._closing.is_set():
                        break
                    deliver(bytes(stream.read(int(stream.samplerate * _BLOCK_SECONDS))[0]))
        except CockpitError as error:
            self._failure = error
        finally:
            stream.close()


class Speaker:
    def __init__(self, name: str = "") -> None:
        self._name = name or None
        self._stream: Any = None

    def open(self) -> int:
        with _portaudio("speaker") as sounddevice:
            self._stream = sounddevice.RawOutputStream(device=self._name, channels=1, dtype="int16")
        return int(self._stream.samplerate)

    def play(self, pcm: bytes, silenced: threading.Event) -> None:
        step = 2 * int(self._stream.samplerate * _BLOCK_SECONDS)
        with _portaudio("speaker"):
            if not self._stream.active:
                self._stream.start()
            for at in range(0, len(pcm), step):
                if not silenced.is_set():
                    self._stream.write(pcm[at : at + step])

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.stop()
            stream.close()


@contextmanager
def _portaudio(device: str) -> Iterator[Any]:
    try:
        import sounddevice
    except ImportError:
        raise CockpitError(not_installed("audio")) from None
    except OSError:
        raise CockpitError(
            "sound needs PortAudio; on Debian its package is libportaudio2"
        ) from None
    try:
        yield sounddevice
    except (sounddevice.PortAudioError, ValueError) as error:
        raise CockpitError(
            f"cannot use the {device} ({error}). Name one as {device} under [voice], or if this "
            "machine has none, run cockpit voice --ssh HOST on one that does"
        ) from None
