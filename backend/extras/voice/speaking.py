"""Text to speech, with Piper."""

import json
from collections.abc import Iterator
from pathlib import Path

import onnxruntime
from piper_tts import AudioChunk, PiperConfig, PiperVoice

from backend.core.errors import CockpitError
from backend.extras.tables import VoiceSettings
from backend.extras.voice.hearing import THREADS
from backend.extras.voice.models import Progress, piper_file
from backend.extras.voice.recordings import resampled

_PAUSE_SECONDS = 0.2


class Mouth:
    def __init__(self, settings: VoiceSettings, progress: Progress) -> None:
        path = piper_file(settings.piper, progress)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = THREADS
        # Spinning threads would take the cores from the agents.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
            session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        except Exception as error:  # The runtime's errors share no base class.
            raise CockpitError(f"cannot load the Piper voice {path}: {error}") from None
        self._voice = PiperVoice(session=session, config=config)
        self._rehearsed: dict[str, list[AudioChunk]] = {}

    def rehearse(self, text: str) -> None:
        """Make a stock phrase ahead of time."""
        self._rehearsed[text] = list(self._voice.synthesize(text))

    def say(self, text: str, rate: int) -> Iterator[bytes]:
        """Yield mono s16le a sentence at a time, so that the first plays while the rest is made."""
        # Piper reads [[ ]] as phonemes, and a title must stay text.
        literal = text.replace("[", " ").replace("]", " ")
        for sentence in self._rehearsed.get(text) or self._voice.synthesize(literal):
            pcm = resampled(sentence.audio_int16_bytes, sentence.sample_rate, rate)
            yield pcm + bytes(2 * int(rate * _PAUSE_SECONDS))
