"""The user's ``config.toml``, and the folders that the cockpit keeps outside any home."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from backend.core.errors import SettingsError
from backend.core.files import read_text, write_atomically

_EXAMPLES = {
    bool: "true or false, without quotes",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    tuple: 'a list of text, such as ["a", "b"]',
    dict: "a table",
}


class Settings(NamedTuple):
    """The top level of ``config.toml``. Each table is checked by the feature that reads it."""

    theme: str = "dark"
    ascii: bool = False
    reduced_motion: bool = False
    keys: Mapping[str, Any] = {}
    notify: Mapping[str, Any] = {}
    harness: Mapping[str, Any] = {}
    voice: Mapping[str, Any] = {}
    ask: Mapping[str, Any] = {}
    lamp: Mapping[str, Any] = {}


def config_dir() -> Path:
    return config_path().parent


def config_path() -> Path:
    return _user_path("XDG_CONFIG_HOME", ".config", "cockpit/config.toml")


def state_dir() -> Path:
    return _user_path("XDG_STATE_HOME", ".local/state", "cockpit")


def write_private(path: Path, text: str, *, durable: bool = True) -> None:
    """Write a file under ``state_dir()``, which only the user may enter."""
    state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, text, durable=durable)


def _user_path(variable: str, default: str, name: str) -> Path:
    # The standard has a relative path ignored. It would put drafts wherever we were started.
    named = os.environ.get(variable, "")
    return _joined(named if named.startswith("/") else os.path.expanduser(f"~/{default}"), name)


_joined = cache(Path)  # Every reading of a screen asks for the settings' path several times.


def load_settings() -> Settings:
    """Return the user's settings, read once for the life of the process."""
    return _load(config_path())


@cache
def _load(path: Path) -> Settings:
    return typed_table(Settings(), read_toml(path), path)


def save_setting(key: str, value: str | bool) -> None:
    """Set one top-level value, keeping the user's comments, layout and any link to the file."""
    import tomlkit

    path = config_path().resolve()
    read_toml(path)
    document = tomlkit.parse(read_text(path) or "")
    document[next((name for name in document if key_name(name) == key), key)] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, tomlkit.dumps(document))
    _load.cache_clear()


def read_toml(path: Path) -> dict[str, Any]:
    """Return a TOML file's tables; none if the file is absent."""
    text = read_text(path)
    if not text:
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(path, "", f"not valid TOML: {error}") from None


def key_name(written: str) -> str:
    """Return a key as the code spells it, whatever its case or dashes."""
    return written.strip().lower().replace("-", "_")


def typed_table[Table: tuple[Any, ...]](
    defaults: Table, given: object, path: Path, table: str = ""
) -> Table:
    """Return a named tuple with ``given`` laid over it. Each value must match its default."""
    if not isinstance(given, Mapping):
        raise SettingsError(path, table, f"must be a table: start it with [{table}]")
    values: dict[str, Any] = defaults._asdict()  # type: ignore[attr-defined]
    for written, value in given.items():
        key, where = key_name(written), f"{table}.{written}".lstrip(".")
        if key not in values:
            raise SettingsError(path, where, f"unknown setting; {suggestion(key, values)}")
        wanted = type(values[key])
        if wanted is float and type(value) is int:
            value = float(value)
        elif wanted is tuple and type(value) is list and all(type(v) is str for v in value):
            value = tuple(value)
        if type(value) is not wanted:
            raise SettingsError(path, where, f"must be {_EXAMPLES[wanted]}, not {value!r}")
        values[key] = value
    return type(defaults)(**values)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the fix for a misspelt word: the nearest choice, or else all of them."""
    import difflib

    known = sorted(choices)
    nearest = difflib.get_close_matches(word, known, n=1)
    return f"did you mean {nearest[0]}?" if nearest else f"use one of {', '.join(known)}"
