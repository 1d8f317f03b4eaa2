"""WAV files in place of a microphone and a speaker."""

import io
import threading
import wave
from collections.abc import Callable
from pathlib import Path

from backend.core.errors import CockpitError

_SAVED_RATE = 22_050


def wav_bytes(pcm: bytes, rate: int) -> bytes:
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(pcm)
    return buffer.getvalue()


class WavSource:
    def __init__(self, path: Path) -> None:
        try:
            with wave.open(str(path)) as file:
                if (file.getnchannels(), file.getsampwidth()) != (1, 2) or not file.getframerate():
                    raise wave.Error
                self._rate: int = file.getframerate()
                self._pcm = file.readframes(file.getnframes())
        except wave.Error, EOFError:
            raise CockpitError(f"{path} is not a 16-bit mono WAV file") from None

    def open(self, deliver: Callable[[bytes], object]) -> int:
        for at in range(0, len(self._pcm), 1 << 16):
            deliver(self._pcm[at : at + (1 << 16)])
        return self._rate

    def close(self) -> None:
        """All of it was delivered on opening."""


class WavSink:
    def __init__(self, path: Path) -> None:
        self._path, self._pcm = path, b""

    def open(self) -> int:
        self._pcm = b""
        return _SAVED_RATE

    def play(self, pcm: bytes, silenced: threading.Event) -> None:
        self._pcm += b"" if silenced.is_set() else pcm

    def close(self) -> None:
        if self._pcm:
            self._path.write_bytes(wav_bytes(self._pcm, _SAVED_RATE))
