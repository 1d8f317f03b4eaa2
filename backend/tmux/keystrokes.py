"""Keys as terminals report them, and as a program in a pane expects them."""

import re
from typing import NamedTuple

from backend.tmux.capture import Mouse
from backend.tmux.input import NamedKey

SHIFT, ALT, CTRL, COMMAND = 1, 2, 4, 8 | 16 | 32

_SEQUENCE = re.compile(r"\x1b(?:\[([0-9:;]*)|O)([A-FHPQRSZu~M])")
_LETTERED = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
_LETTERED |= {"E": "begin", "P": "f1", "Q": "f2", "R": "f3", "S": "f4"}
_NUMBERED = {1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown"}
_NUMBERED |= {7: "home", 8: "end"}
_NUMBERED |= {
    code: f"f{n}" for n, code in enumerate((11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24), 1)
}
_CONTROLS = {"\r": "enter", "\t": "tab", "\x1b": "escape", "\x7f": "backspace"}
# The kitty protocol gives the keypad numbers of its own, from 57399.
_KEYPAD = [*"0123456789./*-+", "enter", *"=,", "left", "right", "up", "down", "pageup", "pagedown"]
_KEYPAD += ["home", "end", "insert", "delete"]
_PRIVATE_USE = range(57344, 63744)
_TMUX_NAMES = {"insert": "IC", "delete": "DC", "pageup": "PPage", "pagedown": "NPage"}
_CTRL_ALIASES = dict(
    zip(" 2345678/-?~", "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\x1e", strict=True)
)


class Keystroke(NamedTuple):
    name: str
    """The character that was typed, or a word such as ``enter`` or ``pageup``."""
    modifiers: int = 0

    def __str__(self) -> str:
        """Return the key as ``config.toml`` spells it: ``ctrl+]``, ``shift+tab``, ``G``."""
        words = (("alt", ALT), ("ctrl", CTRL), ("shift", SHIFT), ("super", COMMAND))
        held = [word for word, bit in words if self.modifiers & bit]
        return "+".join([*held, "space" if self.name == " " else self.name])


def decode_key(token: str) -> Keystroke | None:
    """Return the key in one token of terminal input; None for anything else."""
    if len(token) == 1:
        if token in _CONTROLS or token > "\x1f":
            return Keystroke(_CONTROLS.get(token, token))
        return Keystroke(chr(ord(token) + 64).lower().replace("@", " "), CTRL)
    if len(token) == 2 and (key := decode_key(token[1])):
        return Keystroke(key.name, key.modifiers | ALT)
    match = _SEQUENCE.fullmatch(token)
    if not match:
        return None
    parameters, final = (match[1] or "").split(";"), match[2]
    codes, held, extra = (
        [int(n[:8] or 0) for n in p.split(":")] for p in [*parameters, "", ""][:3]
    )
    modifiers = max(held[0] - 1, 0) & (SHIFT | ALT | CTRL | COMMAND)
    if held[1:] == [3]:  # A release.
        return None
    if final == "u":
        return _by_code(codes, modifiers, extra[0])
    if final == "~" and codes[0] == 27:  # xterm's modifyOtherKeys.
        return _by_code(extra, modifiers, 0)
    if final == "Z":
        return Keystroke("tab", modifiers | SHIFT)
    if token == "\x1bOM":
        return Keystroke("enter")
    name = _NUMBERED.get(codes[0]) if final == "~" else _LETTERED.get(final)
    return Keystroke(name, modifiers) if name else None


def _by_code(codes: list[int], modifiers: int, text: int) -> Keystroke | None:
    code, shifted, latin = [*codes, 0, 0][:3]
    if 0 <= code - 57399 < len(_KEYPAD):
        return Keystroke(_KEYPAD[code - 57399], modifiers)
    if modifiers & CTRL and code > 127 and latin:  # ctrl+c on a Cyrillic layout.
        code, shifted = latin, 0
    code = text or (modifiers & SHIFT and shifted) or code
    if not 0 < code <= 0x10FFFF or code in _PRIVATE_USE or 0xD800 <= code <= 0xDFFF:
        return None
    character = "\x7f" if code == 8 else chr(code)
    if character in _CONTROLS or modifiers & CTRL:
        return Keystroke(_CONTROLS.get(character, character.lower()), modifiers)
    return Keystroke(character.upper()[0] if modifiers & SHIFT else character, modifiers & ~SHIFT)


def key_for_pane(token: str) -> bytes | NamedKey | None:
    """Return what a plain terminal would have sent for a key; None if it would send nothing."""
    if len(token) <= 2:
        return token.encode(errors="surrogateescape")
    key = decode_key(token)
    if key is None or key.modifiers & COMMAND or key.name == "begin":
        return None
    name, modifiers = key
    character = next((c for c, word in _CONTROLS.items() if word == name), name)
    if len(character) > 1:
        held = "".join(
            f"{m}-" for m, bit in zip("CMS", (CTRL, ALT, SHIFT), strict=True) if modifiers & bit
        )
        return NamedKey(held + _TMUX_NAMES.get(name, name.capitalize()))
    if name == "enter" and modifiers & SHIFT:
        character = "\n"  # Agents take LF as a new line. tmux's own S-Enter would submit.
    elif name == "tab" and modifiers & SHIFT:
        character = "\x1b[Z"
    elif name == "backspace" and modifiers & CTRL:
        character = "\b"
    elif modifiers & CTRL:
        controls = "@" <= character.upper() <= "_" and character.isascii()
        character = chr(ord(character) & 31) if controls else _CTRL_ALIASES.get(name, character)
    return ("\x1b" * bool(modifiers & ALT) + character).encode()


class MouseReport(NamedTuple):
    """An SGR mouse report, with cells counted from 0."""

    button: int
    x: int
    y: int
    released: bool = False

    @property
    def is_wheel(self) -> bool:
        return bool(self.button & 64)

    @property
    def is_motion(self) -> bool:
        return bool(self.button & 32)


def decode_mouse(token: str) -> MouseReport | None:
    match = re.fullmatch(r"\x1b\[<(\d{1,4});(\d{1,5});(\d{1,5})([Mm])", token)
    return match and MouseReport(
        int(match[1]), int(match[2]) - 1, int(match[3]) - 1, match[4] == "m"
    )


def mouse_for_pane(report: MouseReport, wanted: Mouse) -> bytes | None:
    """Return a report in the form that the pane's program asked for; None if it did not."""
    button, x, y, released = report
    asked = (
        (wanted.moves if button & 3 == 3 else wanted.drags) if report.is_motion else wanted.clicks
    )
    if not asked:
        return None
    if wanted.sgr:
        return f"\x1b[<{button};{x + 1};{y + 1}{'m' if released else 'M'}".encode()
    cells = (button | 3 if released else button, x + 1, y + 1)
    return b"\x1b[M" + bytes(min(32 + number, 255) for number in cells)
