"""Which keys take which action: the table's defaults, under the user's ``[keys]``."""

import re
from collections.abc import Mapping

from backend.core.errors import SettingsError
from backend.core.settings import config_path, key_name, suggestion
from cockpit.actions import ACTIONS, Action

_MODIFIERS = ("alt", "ctrl", "shift", "super")
_NAMED = (
    *("enter", "tab", "escape", "space", "backspace", "delete", "insert"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
    *(f"f{n}" for n in range(1, 13)),
)
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown"}
_SHOWN = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}


class Keymap:
    def __init__(self, overrides: Mapping[str, object]) -> None:
        chosen = dict(_override(*pair) for pair in overrides.items())
        self._actions = {
            key: a for a in ACTIONS.values() if a.id not in chosen for key in a.keys.split()
        }
        owners: dict[str, str] = {}
        for action_id, keys in chosen.items():
            for key in keys:
                if owners.setdefault(key, action_id) != action_id:
                    raise _bad(action_id, f"{key} is also given to {owners[key]}; keep one")
                self._actions.pop(key, None)  # The user's choice wins over a default.
                self._actions[key] = ACTIONS[action_id]
        leave = self.keys("stop_typing")
        if not leave or any(len(key) == 1 or key in ("space", "enter") for key in leave):
            raise _bad("stop_typing", 'needs a key of its own that is not text, such as "ctrl+]"')

    def action(self, key: str) -> Action | None:
        return self._actions.get(key)

    def keys(self, action_id: str) -> list[str]:
        return [key for key, action in self._actions.items() if action.id == action_id]

    def shown(self, action_id: str, count: int = 1) -> str:
        """Return an action's first keys as the screen writes them; empty if it has none."""
        return " ".join(_SHOWN.get(key, key) for key in self.keys(action_id)[:count])


def _override(written: str, value: object) -> tuple[str, list[str]]:
    if (action_id := key_name(written)) not in ACTIONS:
        raise _bad(written, f"no such action; {suggestion(action_id, ACTIONS)}")
    keys = value.split() if isinstance(value, str) else value
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise _bad(written, 'must be a key in quotes, or a list such as ["j", "ctrl+n"]')
    return action_id, [_canonical(key, written) for key in keys]


def _canonical(key: str, where: str) -> str:
    *held, name = re.split(r"[+-](?=.)", key.strip()) if len(key) > 1 else [key]
    held = [word.lower().replace("control", "ctrl") for word in held]
    if len(name) != 1 or "ctrl" in held:
        name = _SPELLINGS.get(name.lower(), name.lower())
    elif "shift" in held and name.isalpha():
        name, held = name.upper(), [word for word in held if word != "shift"]
    for word, choices in (*((word, _MODIFIERS) for word in held), (name, _NAMED)):
        if word not in choices and not (choices is _NAMED and len(word) == 1):
            raise _bad(where, f"{key!r} is not a key; {suggestion(word, choices)}")
    return "+".join([*sorted(set(held)), name])


def _bad(key: str, fix: str) -> SettingsError:
    return SettingsError(config_path(), f"keys.{key}", fix)
