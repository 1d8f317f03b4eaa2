"""Themes are TOML files that give a colour to each role. Users add theirs in the same format."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from backend.core.errors import SettingsError
from backend.core.files import list_names
from backend.core.settings import (
    config_dir,
    config_path,
    key_name,
    read_toml,
    suggestion,
    typed_table,
)

BUILT_IN = Path(__file__).parent
STYLESHEET = BUILT_IN / "cockpit.tcss"
ANSI_NAMES = tuple(
    prefix + name
    for prefix in ("", "bright_")
    for name in ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
)

Colour = tuple[int, int, int] | int | None
"""Red, green and blue; a number in the terminal's palette; or the terminal's default."""


class Theme(NamedTuple):
    name: str
    dark: bool
    colours: Mapping[str, Colour]


class _ThemeFile(NamedTuple):
    base: str = "dark"
    """The built-in theme that supplies whatever this one leaves out."""
    dark: bool = True
    colors: Mapping[str, Any] = {}


def theme_files() -> dict[str, Path]:
    """Return each theme's file by name. The user's own take the place of ours."""
    return {
        name[:-5].lower(): folder / name
        for folder in (BUILT_IN, config_dir() / "themes")
        for name in sorted(list_names(folder))
        if name.lower().endswith(".toml")
    }


def load_theme(name: str) -> Theme:
    files, name = theme_files(), name.strip().lower()
    if name not in files:
        raise SettingsError(config_path(), "theme", f"no theme {name!r}; {suggestion(name, files)}")
    return _load(name, files[name])


def _load(name: str, path: Path) -> Theme:
    written = read_toml(path)
    file = typed_table(_ThemeFile(), written, path)
    dark, colours = file.dark, dict[str, Colour]()
    if path.parent != BUILT_IN:
        bases = {found.stem: found for found in BUILT_IN.glob("*.toml")}
        if (wanted := file.base.lower()) not in bases:
            raise SettingsError(path, "base", suggestion(wanted, bases))
        base = _load(wanted, bases[wanted])
        colours.update(base.colours)
        dark = file.dark if "dark" in map(key_name, written) else base.dark
    for key, value in file.colors.items():
        role = key_name(key)
        if path.parent != BUILT_IN and role not in colours:
            raise SettingsError(path, f"colors.{key}", f"no such role; {suggestion(role, colours)}")
        colours[role] = _colour(value, path, f"colors.{key}")
    return Theme(name, dark, colours)


def _colour(value: object, path: Path, key: str) -> Colour:
    text = key_name(value).replace(" ", "_") if isinstance(value, str) else ""
    if re.fullmatch("#[0-9a-f]{3}", text):
        text = "#" + "".join(digit * 2 for digit in text[1:])
    if re.fullmatch("#[0-9a-f]{6}", text):
        red, green, blue = bytes.fromhex(text[1:])
        return red, green, blue
    if text in ANSI_NAMES:
        return ANSI_NAMES.index(text)
    if text == "default":
        return None
    fix = 'use "#rrggbb", "default", or a terminal colour such as "red" or "bright_blue"'
    raise SettingsError(path, key, f"{value!r} is not a colour; {fix}")
