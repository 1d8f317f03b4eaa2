"""The settings of mail and Relay: the environment, laid over the home's ``.env``."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from backend.core.errors import CockpitError, SettingsError
from backend.core.files import read_text
from backend.crew.credentials import SECRET_NAME
from backend.home.fields import parse_epoch
from backend.home.paths import Home

_OURS = re.compile(r"^[ \t]*(?:export[ \t]+)?(?:FM_(?:MAIL|IMAP|SMTP)|FMX)_", re.I | re.M)


class Off(CockpitError):
    """An extra was called that is not configured. The message says how to turn it on."""

    def __init__(self, name: str, how: str) -> None:
        super().__init__(f"{name} is off: {how}")


def env_path(home: Home) -> Path:
    return home.root / ".env"


def read_environment(home: Home) -> dict[str, str]:
    text = read_text(env_path(home)) or ""
    return {**(_parsed(home, text) if _OURS.search(text) else {}), **os.environ}


def secrets_of(home: Home) -> dict[str, str]:
    """Return each secret's name by its value, including one that the environment overrides."""
    pairs = [*_parsed(home, read_text(env_path(home)) or "").items(), *os.environ.items()]
    return {value: name for name, value in pairs if len(value) >= 6 and SECRET_NAME.search(name)}


def whole_number(
    values: Mapping[str, str], name: str, default: int, least: int = 1, most: int = 10**9
) -> int:
    if not (text := values.get(name, "").strip()):
        return default
    number = parse_epoch(text)
    if number is None or not least <= number <= most:
        raise CockpitError(f"{name} must be a whole number from {least} to {most}, not {text!r}")
    return number


def _parsed(home: Home, text: str) -> dict[str, str]:
    if not text:
        return {}
    # The parser alone: dotenv_values would expand a $ in a password, and skip a bad line.
    from dotenv.parser import parse_stream

    values = {}
    for line in parse_stream(io.StringIO(text)):
        written = line.original.string
        if line.error and _OURS.search(written):
            number = line.original.line + written[: -len(written.lstrip())].count("\n")
            raise SettingsError(env_path(home), f"line {number}", "write NAME=value; check quotes")
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
    return values
