"""Relay's settings, from the environment and the home's ``.env``."""

from dataclasses import dataclass, field

from backend.extras.environment import Off, env_path, read_environment, whole_number
from backend.home.paths import Home

LIVE_URL = "https://myfirstmate.io"
MIN_LIMIT = 50

_DISCORD_LIMIT = 1900


@dataclass(frozen=True)
class Relay:
    token: str = field(repr=False)
    url: str
    dry_run: bool
    x_limit: int
    discord_limit: int
    thread_cap: int
    max_followups: int
    max_age: int


def how_to_enable_relay(home: Home) -> str:
    return f"set FMX_PAIRING_TOKEN in {env_path(home)}"


def is_paired(home: Home) -> bool:
    return bool(read_environment(home).get("FMX_PAIRING_TOKEN", "").strip())


def read_relay(home: Home, *, dry_run_will_do: bool = False) -> Relay:
    values = read_environment(home)
    token = values.get("FMX_PAIRING_TOKEN", "").strip()
    dry_run = values.get("FMX_DRY_RUN", "").strip().lower() not in ("", "0", "false", "no", "off")
    if not token and not (dry_run and dry_run_will_do):
        raise Off("Relay", how_to_enable_relay(home))
    discord = whole_number(values, "FMX_DISCORD_REPLY_MAX_CHARS", _DISCORD_LIMIT)
    return Relay(
        token=token,
        url=values.get("FMX_RELAY_URL", "").strip().rstrip("/") or LIVE_URL,
        dry_run=dry_run,
        x_limit=max(MIN_LIMIT, whole_number(values, "FMX_X_REPLY_MAX_CHARS", 280)),
        discord_limit=max(MIN_LIMIT, discord) if discord <= 2000 else _DISCORD_LIMIT,
        thread_cap=whole_number(values, "FMX_X_THREAD_MAX", 25, most=999),
        max_followups=whole_number(values, "FMX_FOLLOWUP_MAX_COUNT", 3),
        max_age=whole_number(values, "FMX_FOLLOWUP_MAX_AGE_SECS", 7 * 86400),
    )
