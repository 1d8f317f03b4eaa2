"""The ``[voice]``, ``[ask]`` and ``[lamp]`` tables of ``config.toml``."""

from typing import NamedTuple

from backend.core.settings import config_path, load_settings, typed_table
from backend.extras.environment import Off


class VoiceSettings(NamedTuple):
    enabled: bool = False
    whisper: str = "openai/whisper-base.en"
    """A model on the hub, or a folder."""
    piper: str = "en_US-ljspeech-medium"
    """A voice of ``rhasspy/piper-voices``, or its ``.onnx`` file, or a folder that holds one."""
    language: str = "en"
    microphone: str = ""
    speaker: str = ""


class AskSettings(NamedTuple):
    agent: str = ""
    command: tuple[str, ...] = ()
    url: str = ""
    model: str = ""
    key_variable: str = ""
    """The environment variable that holds the endpoint's key."""
    timeout: float = 120.0

    @property
    def on(self) -> bool:
        return bool(self.agent or self.command or self.url)


class LampSettings(NamedTuple):
    address: str = ""
    brightness: int = 0
    """In percent. 0 leaves it as it is."""


def voice_settings() -> VoiceSettings:
    return typed_table(VoiceSettings(), load_settings().voice, config_path(), "voice")


def ask_settings() -> AskSettings:
    return typed_table(AskSettings(), load_settings().ask, config_path(), "ask")


def lamp_settings() -> LampSettings:
    return typed_table(LampSettings(), load_settings().lamp, config_path(), "lamp")


def how_to_enable_voice() -> str:
    return f"install the voice extra, and put enabled = true under [voice] in {config_path()}"


def how_to_enable_ask() -> str:
    return f'put agent = "claude" or "pi", or a url and a model, under [ask] in {config_path()}'


def how_to_enable_lamp() -> str:
    return (
        f"run cockpit lamp --address HOST, or put its address under [lamp] in {config_path()}; "
        "cockpit lamp --discover finds it"
    )


def enabled_voice() -> VoiceSettings:
    if not (settings := voice_settings()).enabled:
        raise Off("voice", how_to_enable_voice())
    return settings
