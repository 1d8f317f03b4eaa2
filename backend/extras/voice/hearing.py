"""Speech to text, with Whisper."""

import os
import re

import numpy as np
import onnxruntime
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.vad import VadOptions, get_speech_timestamps

from backend.core.errors import CockpitError, SettingsError
from backend.core.settings import config_path
from backend.core.text import one_line
from backend.extras.tables import VoiceSettings
from backend.extras.voice.models import Progress, whisper_folder
from backend.extras.voice.recordings import Samples
from backend.extras.voice.wire import RATE

THREADS = min(os.cpu_count() or 1, 4)

_GLOSSARY = "The fleet, its status, tasks, pull requests, PRs, the backlog and the first mate."
_PAUSES = VadOptions(min_speech_duration_ms=150, min_silence_duration_ms=1000, speech_pad_ms=300)
_QUICK_WINDOW_SECONDS, _QUICK_SPEECH_SECONDS, _QUICK_TOKENS = 12, 8, 60
_SURE_LOG_PROBABILITY = -0.5
# Short of padding, Whisper sometimes says a thing twice.
_REPEATED = re.compile(r"\b(\w.{3,}?)\W+\1\b", re.IGNORECASE)
_MAX_GAIN = 30


class Ears:
    def __init__(self, settings: VoiceSettings, progress: Progress) -> None:
        onnxruntime.disable_telemetry_events()
        folder = whisper_folder(settings.whisper, progress)
        try:
            self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=THREADS)
        except RuntimeError as error:
            raise CockpitError(f"cannot load the Whisper model in {folder}: {error}") from None
        self._language = settings.language.lower()
        if self._language not in self._model.supported_languages:
            fix = f"{settings.whisper} knows only {', '.join(self._model.supported_languages)}"
            raise SettingsError(config_path(), "voice.language", fix)
        self._glossary = _GLOSSARY if self._language == "en" else ""
        self._tokens = Tokenizer(
            self._model.hf_tokenizer,
            self._model.model.is_multilingual,
            "transcribe",
            self._language,
        )

    def warm_up(self) -> None:
        silence = np.zeros(RATE, np.float32)
        get_speech_timestamps(silence)
        self._quickly(silence)

    def hear(self, sound: Samples, *, hurry: bool = False) -> str:
        """Return what was said; empty for silence or noise, on which Whisper would invent words."""
        speech = _speech_in(sound)
        if not len(speech):
            return ""
        short = hurry and len(speech) <= _QUICK_SPEECH_SECONDS * RATE
        text = one_line((short and self._quickly(speech)) or self._carefully(speech))
        return text if any(map(str.isalnum, text)) else ""

    def _carefully(self, speech: Samples) -> str:
        segments, _ = self._model.transcribe(
            speech,
            self._language,
            hotwords=self._glossary or None,
            condition_on_previous_text=False,
        )
        return "".join(segment.text for segment in segments)

    def _quickly(self, speech: Samples) -> str:
        """Most of Whisper's time goes on padding to 30 s. Pad less; return empty if in doubt."""
        model = self._model
        padded = np.pad(speech, (0, _QUICK_WINDOW_SECONDS * RATE - len(speech)))
        features = model.feature_extractor(padded)[
            :, : _QUICK_WINDOW_SECONDS * model.frames_per_second
        ]
        prompt = model.get_prompt(
            self._tokens, [], without_timestamps=True, hotwords=self._glossary
        )
        (result,) = model.model.generate(
            model.encode(features),
            [prompt],
            beam_size=1,
            max_length=2 * _QUICK_TOKENS,  # CTranslate2 generates at most half of this.
            return_scores=True,
        )
        tokens = result.sequences_ids[0]
        text: str = self._tokens.decode(tokens)
        sure = result.scores[0] > _SURE_LOG_PROBABILITY and len(tokens) < _QUICK_TOKENS
        return text if sure and not _REPEATED.search(text) else ""


def _speech_in(sound: Samples) -> Samples:
    peak = float(np.abs(sound).max(initial=0))
    if not peak:
        return sound[:0]
    sound = sound * np.float32(min(0.9 / peak, _MAX_GAIN))
    spans = get_speech_timestamps(sound, _PAUSES)
    return np.concatenate([sound[:0], *(sound[span["start"] : span["end"]] for span in spans)])
