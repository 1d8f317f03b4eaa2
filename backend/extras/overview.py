"""Every extra at a glance, for ``doctor`` and the Extras screen. No network, and no write."""

import itertools
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.files import modified
from backend.core.text import one_line
from backend.extras import tables
from backend.extras.activity import last_activity, last_error, moment_in
from backend.extras.installed import is_installed, not_installed
from backend.extras.mail import account
from backend.extras.mail import records as mail_records
from backend.extras.relay import records as relay_records
from backend.extras.relay import settings as relay_settings
from backend.extras.relay import status as relay_status
from backend.home.paths import Home
from backend.send.turns import is_held

MAX_RECORD_LINES = 8


class Extra(NamedTuple):
    """Every text is one line, safe to print, with no secret in it."""

    name: str
    on: bool = False
    how: str = ""
    """How to turn it on."""
    activity: str = ""
    activity_at: float | None = None
    error: str = ""
    error_at: float | None = None
    records: tuple[str, ...] = ()

    @property
    def failing(self) -> bool:
        """Whether nothing has succeeded since its last error."""
        return bool(self.error) and (self.error_at or 0) >= (self.activity_at or 0)

    def history(self) -> tuple[str, ...]:
        """Return its last activity and last error, each with its local time."""
        moments = (
            ("activity", self.activity, self.activity_at),
            ("error", self.error, self.error_at),
        )
        return tuple(
            f"last {what}, {time.strftime('%Y-%m-%d %H:%M', time.localtime(at))}: {text}"
            for what, text, at in moments
            if text
        )


def extras_overview(home: Home) -> tuple[Extra, ...]:
    """Return voice, ask, mail, relay and lamp. A bad setting is that extra's error."""
    return tuple(extra_named(home, name) for name in _READERS)


def lamp_lock(home: Home) -> Path:
    return home.private / "extras" / "lamp.lock"


def extra_named(home: Home, name: str) -> Extra:
    extra = Extra(name, False, "", *last_activity(home, name), *last_error(home, name))
    try:
        extra = _READERS[name](home, extra)
    except (CockpitError, OSError) as error:
        extra = _failing_now(extra, str(error))._replace(how="mend what its error names")
    return extra._replace(how=one_line(extra.how))


def _voice(_: Home, extra: Extra) -> Extra:
    extra = extra._replace(on=tables.voice_settings().enabled, how=tables.how_to_enable_voice())
    if extra.on and not is_installed("voice"):
        return _failing_now(extra, not_installed("voice"))
    return extra


def _ask(_: Home, extra: Extra) -> Extra:
    return extra._replace(on=tables.ask_settings().on, how=tables.how_to_enable_ask())


def _lamp(home: Home, extra: Extra) -> Extra:
    running = is_held(lamp_lock(home))
    extra = extra._replace(on=running or bool(tables.lamp_settings().address))
    idle = ("not running; start it with cockpit lamp",) if extra.on and not running else ()
    return extra._replace(how=tables.how_to_enable_lamp(), records=idle)


def _mail(home: Home, extra: Extra) -> Extra:
    missing = account.missing_settings(home)
    lines = mail_records.record_lines(home)
    extra = extra._replace(
        on=not missing,
        how=account.how_to_enable_mail(home, missing or account.REQUIRED),
        records=lines or (() if missing else ("not armed, so the watcher does not poll",)),
    )
    if not missing:
        account.read_account(home)
        if home.own and not is_installed("mail"):
            return _failing_now(extra, not_installed("mail"))
    return _with_firstmate_activity(home, extra, [mail_records.seen_path(home)])


def _relay(home: Home, extra: Extra) -> Extra:
    extra = extra._replace(
        on=relay_settings.is_paired(home),
        how=relay_settings.how_to_enable_relay(home),
        records=tuple(itertools.islice(relay_status.record_lines(home), MAX_RECORD_LINES)),
    )
    if extra.on and relay_settings.read_relay(home).dry_run:
        extra = extra._replace(records=("dry run: nothing is posted", *extra.records))
    folders = (relay_records.INBOX, relay_records.CONTEXT, relay_records.OUTBOX)
    extra = _with_firstmate_activity(home, extra, map(home.state.joinpath, folders))
    standing = moment_in(relay_records.error_path(home))
    # The file is removed by the first poll that succeeds, so while it is there it is current.
    return _failing_now(extra, standing.text) if standing.text else extra


def _with_firstmate_activity(home: Home, extra: Extra, paths: Iterable[Path]) -> Extra:
    """firstmate's pollers tell us nothing, so the times of their files stand in."""
    at = 0 if home.own else max(modified(path) or 0 for path in paths)
    if at <= (extra.activity_at or 0):
        return extra
    return extra._replace(activity="firstmate updated its records", activity_at=at)


def _failing_now(extra: Extra, error: str) -> Extra:
    return extra._replace(error=one_line(error), error_at=time.time())


_READERS = {"voice": _voice, "ask": _ask, "mail": _mail, "relay": _relay, "lamp": _lamp}
