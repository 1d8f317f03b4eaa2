"""From the second press to the first sound being ready to play, with the models warm.

python -m tests.benchmark.voice [WHISPER...]

Piper speaks each line in two voices. The sound card's own delay is not included.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from piper_tts import PiperVoice, SynthesisConfig

from backend.core import settings
from backend.crew.founding import init_home
from backend.extras.tables import VoiceSettings
from backend.extras.voice.models import piper_file
from backend.extras.voice.talk import voice_for
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
QUESTIONS = (
    "What's going on?",
    "Is anything waiting for me?",
    "How many pull requests are open?",
    "What are the agents working on?",
    "Give me a status update.",
    "How is the fleet doing?",
    "What is in the backlog?",
    "Are there any questions for me?",
)
REQUESTS = (
    "Merge the dark mode pull request.",
    "Find out why the checkout page is slow.",
    "Rerun the failing tests and tell me the result.",
    "Use the second option for the database.",
    "Stop the work on search until Monday.",
    "Write a changelog entry for the next release.",
    "Upgrade the logging library in both projects.",
    "Start a scout to look into the memory leak in the image service.",
)
TASKS, RATE = 20, 22_050


class Devices:
    """Both microphone and speaker."""

    pcm, first_sound = b"", None

    def open(self, deliver=None):
        self.first_sound = None
        if deliver:
            deliver(self.pcm)
        return RATE

    def play(self, pcm, silenced):
        self.first_sound = self.first_sound or time.perf_counter()

    def close(self):
        pass


def recordings():
    steady, hush = SynthesisConfig(noise_scale=0, noise_w_scale=0), bytes(RATE // 2 * 2)
    for name in VOICES:
        voice = PiperVoice.load(piper_file(name, print))
        for text in (*QUESTIONS, *REQUESTS):
            yield text, hush + next(iter(voice.synthesize(text, steady))).audio_int16_bytes + hush


def words(text):
    return re.findall(r"\w+", text.lower())


def measure(home, whisper, spoken):
    settings.config_path().write_text(f'[voice]\nenabled = true\nwhisper = "{whisper}"')
    settings._load.cache_clear()
    devices, turns, began = Devices(), [], time.perf_counter()
    voice = voice_for(home, devices, devices)
    voice.warm_up(print)
    print(f"{whisper}: warm in {time.perf_counter() - began:.1f} s")
    for text, devices.pcm in spoken:
        voice.start()
        pressed = time.perf_counter()
        turns.append((text, voice.stop(), devices.first_sound - pressed))
    voice.close()
    for kind, texts in (("questions", QUESTIONS), ("requests", REQUESTS)):
        chosen = [turn for turn in turns if turn[0] in texts]
        times = [seconds for _, _, seconds in chosen]
        routed = sum(bool(turn.note_id) == (text in REQUESTS) for text, turn, _ in chosen)
        wrong = [turn.heard for text, turn, _ in chosen if words(text) != words(turn.heard)]
        print(
            f"  {len(chosen)} {kind}: median {statistics.median(times):.2f} s, "
            f"worst {max(times):.2f} s; {routed} routed rightly; misheard {wrong}"
        )
    print(f"  load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, TmuxServer(shutil.which("tmux")) as server:
        os.environ |= {"XDG_CONFIG_HOME": f"{name}/config", "XDG_STATE_HOME": f"{name}/state"}
        os.environ["COCKPIT_TMUX_SOCKET"] = server.socket
        settings.config_dir().mkdir(parents=True)
        fleet = Fleet(init_home(Path(name) / "home"), server, Path(name) / "fleet")
        for number in range(TASKS):
            fleet.task(f"t{number}", "working: on it" if number else "blocked: may I?")
        spoken = list(recordings())
        for whisper in sys.argv[1:] or [VoiceSettings().whisper]:
            measure(fleet.home, whisper, spoken)
