"""How long the watcher waits for things. Each time can be set from the environment."""

import math
import os
from typing import NamedTuple

from backend.core.errors import UsageError


class Timing(NamedTuple):
    """In seconds."""

    rounds: float = 2
    stale: float = 120
    heartbeat: float = 600
    repeat: float = 60
    """Before an ignored wake or event is raised again."""
    check: float = 300
    check_limit: float = 30
    doorbell: float = 90


_VARIABLES = {
    "rounds": "FM_POLL",
    "stale": "FM_STALE_SECS",
    "heartbeat": "FM_HEARTBEAT",
    "repeat": "FM_WAKE_REPEAT_SECS",
    "check": "FM_CHECK_INTERVAL",
    "check_limit": "FM_CHECK_TIMEOUT",
    "doorbell": "FM_TASK_INBOX_GRACE_SECS",
}


def timing_from_environment() -> Timing:
    given = {field: name for field, name in _VARIABLES.items() if os.environ.get(name)}
    return Timing(**{field: seconds(os.environ[name], name) for field, name in given.items()})


def seconds(text: str, name: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise UsageError(f"{name} must be a number above 0, not {text!r}")
