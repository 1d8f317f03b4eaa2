"""Reading a recording, in whatever form it was saved, as 16 kHz mono."""

import io
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from backend.core.errors import CockpitError
from backend.extras.voice.wire import MAX_SECONDS, RATE

Samples = NDArray[np.float32]

# No playlists: FFmpeg would follow them to other files and to the network.
_FORMATS = "wav,w64,aiff,au,caf,flac,mp3,aac,mov,ogg,matroska,amr,asf,wv"
_RAW_SUFFIXES = (".raw", ".pcm")


def from_pcm(pcm: bytes | bytearray) -> Samples:
    return np.frombuffer(pcm, "<i2", len(pcm) // 2).astype(np.float32) / np.float32(32768)


def read_recording(file: BinaryIO, name: str) -> Samples:
    """A ``.raw`` or ``.pcm`` file has no header, and is taken as 16 kHz mono s16le."""
    if Path(name).suffix.lower() in _RAW_SUFFIXES:
        pcm = file.read(2 * RATE * MAX_SECONDS + 2)
        _check_length(len(pcm) // 2, name)
        return from_pcm(pcm)
    try:
        return _decoded(file, name)
    except av.FFmpegError, io.UnsupportedOperation, IndexError, ValueError:
        raise CockpitError(
            f"{name} is damaged, or is not a recording: use WAV, FLAC, MP3, M4A, Ogg, WebM or AIFF"
        ) from None


def _decoded(file: BinaryIO, name: str) -> Samples:
    resampler, blocks, length = av.AudioResampler(format="fltp", rate=RATE), [], 0
    with av.open(file, "r", options={"format_whitelist": _FORMATS}) as container:
        for frame in container.decode(audio=0):
            _check_length(length, name)
            for block in resampler.resample(frame):
                blocks.append(block.to_ndarray())
                length += block.samples
        blocks += [block.to_ndarray() for block in resampler.resample(None)] if blocks else []
    return _mono(np.concatenate(blocks, axis=1)) if blocks else np.zeros(0, np.float32)


def _mono(channels: Samples) -> Samples:
    """Mix down, unless that loses the voice: one live input of many, or two in opposite phase."""
    mixed: Samples = channels.mean(axis=0)
    loudest: Samples = max(channels, key=lambda channel: float(channel @ channel))
    return mixed if mixed @ mixed >= loudest @ loudest / 8 else loudest


def _check_length(samples: int, name: str) -> None:
    if samples > RATE * MAX_SECONDS:
        raise CockpitError(f"{name} is longer than {MAX_SECONDS // 60} minutes; split it")


def resampled(pcm: bytes, rate: int, wanted: int) -> bytes:
    """Return mono s16le sound at another rate."""
    if rate == wanted or not pcm:
        return pcm
    samples = np.frombuffer(pcm, "<i2").reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler(format="s16", layout="mono", rate=wanted)
    blocks = [*resampler.resample(frame), *resampler.resample(None)]
    return b"".join(block.to_ndarray().tobytes() for block in blocks)
