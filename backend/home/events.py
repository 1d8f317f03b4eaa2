"""Process events, custom checks and pollers, as the home lists them. A reader never runs one."""

import re
from collections.abc import Collection

from backend.core.files import list_names
from backend.home.paths import Home

MAIL_ARMED = ".mail-armed"
RELAY_TOKEN = "FMX_PAIRING_TOKEN"


def names_relay_token(dotenv: str) -> bool:
    """Whether a ``.env`` pairs Relay. The token itself is never taken out."""
    line = rf"(?im)^[ \t]*(?:export[ \t]+)?{RELAY_TOKEN}[ \t]*=[ \t]*['\"]?([^\s'\"#]?)"
    return any(re.findall(line, dotenv)[-1:])


def event_sources(home: Home) -> tuple[str, ...]:
    names = list_names(home.state / "procevent")
    return tuple(sorted(name[:-7] for name in names if name.endswith(".source")))


def unhandled_results(home: Home) -> tuple[str, ...]:
    """Return the names of the ``<source>.<n>.result`` files that nobody has acknowledged."""
    names = set(list_names(home.state / "procevent-inbox"))
    stems = (name[:-7] for name in names if name.endswith(".result"))
    waiting = [
        (int(number), f"{stem}.result")
        for stem in stems
        if (number := stem.rpartition(".")[2]).isdecimal() and f"{stem}.handled" not in names
    ]
    return tuple(name for _, name in sorted(waiting))


def registered_checks(state_names: Collection[str]) -> tuple[str, ...]:
    """Return the ids of the custom checks among the names in ``state/``."""
    ids = (name[:-12] for name in state_names if name.endswith(".check-trust"))
    return tuple(sorted(id_ for id_ in ids if f"{id_}.check.sh" in state_names))
