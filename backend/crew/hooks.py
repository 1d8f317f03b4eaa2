"""Hooks by which a harness says when its turn starts and ends.

Each is a file in the home that is named on the launch line, so no setting of the user's changes.
"""

import json
import shlex
from pathlib import Path

from backend.core.files import write_atomically
from backend.crew.charter import shipped_text
from backend.home.paths import Home

_CLAUDE_EVENTS = {"UserPromptSubmit": "busy", "Stop": "idle", "StopFailure": "idle"}


def launch_folder(home: Home) -> Path:
    return home.state / ".launch"


def for_claude(home: Home, cockpit: Path) -> Path:
    def hook(state: str) -> list[object]:
        # Claude Code takes exit status 2 as an order to block the prompt.
        command = f"{shlex.quote(str(cockpit))} task turn {state} || true"
        return [{"hooks": [{"type": "command", "command": command}]}]

    hooks = {event: hook(state) for event, state in _CLAUDE_EVENTS.items()}
    return _written(home, "claude.json", json.dumps({"hooks": hooks}, indent=2))


def for_opencode(home: Home, cockpit: Path) -> Path:
    plugin = _script(home, "opencode-plugin.js", cockpit)
    config = {"$schema": "https://opencode.ai/config.json", "plugin": [plugin.as_uri()]}
    return _written(home, "opencode.json", json.dumps(config, indent=2))


def for_pi(home: Home, cockpit: Path) -> Path:
    return _script(home, "pi-extension.js", cockpit)


def _script(home: Home, name: str, cockpit: Path) -> Path:
    return _written(home, name, shipped_text(name).replace('"cockpit"', json.dumps(str(cockpit))))


def _written(home: Home, name: str, text: str) -> Path:
    path = launch_folder(home) / name
    write_atomically(path, text, durable=False)
    return path
