"""Real Whisper and Piper, fetched from the hub on the first run."""

import os
import re
import sys

import pytest

pytest.importorskip("faster_whisper", reason="install the voice extra")

import av
import numpy as np
from piper_tts import PiperVoice, SynthesisConfig

from backend.core.errors import CockpitError
from backend.crew.launch import write_shim
from backend.extras.tables import VoiceSettings
from backend.extras.voice.hearing import Ears
from backend.extras.voice.models import piper_file, whisper_folder
from backend.extras.voice.recordings import read_recording
from backend.extras.voice.talk import voice_for
from backend.extras.voice.wav import WavSink, wav_bytes
from backend.home.inbox import note_path, read_notes
from tests.extras.support import run

SETTINGS = VoiceSettings(enabled=True, whisper="openai/whisper-tiny")
REQUEST, QUESTION = "Please delete the old branch tomorrow.", "How many tasks are in the backlog?"
RATE = 22_050


@pytest.fixture(scope="module")
def speech():
    """With its noise off, Piper says a thing the same way every time."""
    voice = PiperVoice.load(piper_file(SETTINGS.piper, print))
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.1)
    return {
        t: next(iter(voice.synthesize(t, steady))).audio_int16_array for t in (REQUEST, QUESTION)
    }


@pytest.fixture(scope="module")
def ears():
    return Ears(SETTINGS, print)


@pytest.fixture(autouse=True)
def enabled(configure):
    configure(f'[voice]\nenabled = true\nwhisper = "{SETTINGS.whisper}"')


def words(text):
    return re.findall(r"\w+", text.lower())


def save(path, channels, codec="pcm_s16le", rate=RATE):
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
    packed = np.stack(channels, axis=1).astype(np.int16).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(packed, format="s16", layout=layout)
    frame.sample_rate = RATE
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def heard_in(path):
    with path.open("rb") as file:
        return read_recording(file, path.name)


def test_a_recording_becomes_one_note_and_one_wake(own, wakes, speech, tmp_path):
    done = run("inbox", "say", save(tmp_path / "memo.m4a", [speech[REQUEST]] * 2, "aac", 44_100))
    (note,), (wake,) = read_notes(own), wakes()
    assert done.out == f"queued {note.id}\n{note.body}\n" and wake.key == f"inbox:{note.id}"
    assert (note.source, words(note.body)) == ("voice", words(REQUEST))
    assert "transcript_model=openai/whisper-tiny\n" in note_path(own, note.id).read_text()


@pytest.mark.parametrize(
    ("name", "codec", "rate", "gains"),
    [
        ("phone.wav", "pcm_mulaw", 8000, [1]),
        ("studio.wav", "pcm_s24le", 96_000, [1, -1]),
        ("desk.wav", "pcm_f32le", 48_000, [0, 0, 0, 1, 0, 0]),
        ("a.flac", "flac", 44_100, [1, 0]),
        ("a.mp3", "libmp3lame", 32_000, [1, 1]),
        ("chat.ogg", "libopus", 48_000, [1]),
        ("browser.webm", "libopus", 48_000, [1]),
        ("mac.aiff", "pcm_s16be", 11_025, [1]),
    ],
)
def test_any_form_of_recording_gives_the_same_sound(speech, tmp_path, name, codec, rate, gains):
    voice = speech[REQUEST]
    wanted = heard_in(save(tmp_path / "plain.wav", [voice]))
    got = heard_in(save(tmp_path / name, [voice * gain for gain in gains], codec, rate))
    assert abs(len(got) - len(wanted)) < 1600
    assert np.corrcoef(got[:30_000], wanted[:30_000])[0, 1] > 0.8


def test_silence_and_noise_file_nothing(own, ears, tmp_path):
    time = np.arange(3 * 16_000) / 16_000
    hiss = np.random.default_rng(1).normal(0, 0.05, len(time))
    for sound in (hiss, hiss / 100, np.sin(2 * np.pi * 50 * time) / 4, time[:0]):
        assert ears.hear(sound.astype(np.float32)) == ""
    done = run("inbox", "say", save(tmp_path / "silence.wav", [np.zeros(RATE)]))
    assert done.code == 1 and "nothing was filed" in done.err and not read_notes(own)


def test_quiet_speech_after_a_long_pause_is_kept(ears, speech, tmp_path):
    both = np.concatenate([speech[REQUEST], np.zeros(35 * RATE), speech[QUESTION]]) / 50
    assert words(ears.hear(heard_in(save(tmp_path / "long.wav", [both])))) == words(
        REQUEST + QUESTION
    )


def test_what_is_no_recording_or_too_long_is_refused(own, tmp_path):
    (tmp_path / "text.wav").write_text("not sound at all")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "long.wav").write_bytes(wav_bytes(bytes(2 * 8000 * 602), 8000))
    reasons = {"text": "not a recording", "empty": "not a recording", "long": "10 minutes"}
    for name, reason in {**reasons, "absent": "no recording at"}.items():
        assert reason in run("inbox", "say", tmp_path / f"{name}.wav").err


def test_models_come_from_a_named_folder_too(tmp_path):
    whisper, piper = whisper_folder(SETTINGS.whisper, print), piper_file(SETTINGS.piper, print)
    assert whisper_folder(str(whisper), print) == whisper
    assert piper_file(str(piper.parent), print) == piper
    with pytest.raises(CockpitError, match=r"lacks config\.json"):
        whisper_folder(str(tmp_path), print)


class Lips:
    """A microphone that hears whatever it was last given."""

    pcm = b""

    def open(self, deliver):
        deliver(self.pcm)
        return RATE

    def close(self):
        pass


def test_push_to_talk_answers_aloud_or_queues_and_cancel_drops(own, speech, ears, tmp_path):
    (own.data / "backlog.md").write_text("## Queued\n- [ ] a - Secret plan\n")
    lips, answer = Lips(), tmp_path / "answer.wav"
    voice = voice_for(own, lips, WavSink(answer))

    def begin(text):
        lips.pcm = speech[text].tobytes() if text else b""
        voice.start()

    try:
        begin(REQUEST)
        voice.cancel()
        begin("")
        assert voice.stop() == ("", "I heard nothing.", "", ())
        begin(QUESTION)
        assert voice.stop().said == "1 task is queued." and not read_notes(own)
        assert ears.hear(heard_in(answer))
        answer.unlink()
        begin(REQUEST)
        turn = voice.stop(lambda _: voice.cancel())
        assert not answer.exists() and not voice.listening
    finally:
        voice.close()
    (note,) = read_notes(own)
    assert (note.id, note.body, words(turn.heard)) == (turn.note_id, turn.heard, words(REQUEST))


def test_a_laptop_talks_to_a_home_through_ssh(own, speech, tmp_path, monkeypatch):
    """ssh's stand-in has a chatty login, and gives the command to a shell as sshd does."""
    login = 'test "$3" = ship || { echo "no route to $3" >&2; exit 255; }; printf Hi; sh -c "$4"'
    write_shim(tmp_path / "bin" / "ssh", ("sh", "-c", login, "ssh"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("FM_HOME")
    home = own.root.rename(tmp_path / "it's a $home")
    options = ["--home", home, "--remote-command", f"{sys.executable} -P -m cockpit"]
    options += ["--wav", save(tmp_path / "q.wav", [speech[QUESTION]]), "--save", tmp_path / "a.wav"]
    assert run("voice", "--ssh", "ship", *options).out.endswith("cockpit: No tasks are queued.\n")
    assert len(heard_in(tmp_path / "a.wav")) > 8000
    assert "no route to shore" in run("voice", "--ssh", "shore", *options).err
