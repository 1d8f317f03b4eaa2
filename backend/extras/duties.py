"""What the extras add to an own home: the watcher's pollers, and reasons to refuse a cleanup."""

from typing import TYPE_CHECKING

from backend.crew.own import parent_home
from backend.extras.mail.records import armed_path
from backend.extras.relay.promises import unkept_promise
from backend.extras.relay.settings import is_paired
from backend.home.meta import read_meta
from backend.home.paths import Home
from backend.watch.timing import timing_from_environment

if TYPE_CHECKING:
    from backend.crew.cleanup import Blocker
    from backend.watch.watcher import Poller

RELAY_SECONDS = 30


def cleanup_blockers() -> tuple[Blocker, ...]:
    return (unkept_promise,)


def pollers() -> tuple[Poller, ...]:
    """Each reads its settings every time, so that turning one on needs no restart."""
    from backend.watch.watcher import Poller

    seconds = timing_from_environment().check
    return Poller("mail", seconds, _mail), Poller("Relay", min(seconds, RELAY_SECONDS), _relay)


def _mail(home: Home) -> None:
    if armed_path(home).exists():
        from backend.extras.mail.poll import poll_mail

        poll_mail(home)


def _relay(home: Home) -> None:
    if is_paired(home) and not _is_secondmates(home):
        from backend.extras.relay.poll import tend_relay

        tend_relay(home)


def _is_secondmates(home: Home) -> bool:
    """Its watcher inherits the environment's token, and would take the first mate's mentions."""
    record = home.root.parent.name.endswith("-crew") and read_meta(
        parent_home(home), home.root.name
    )
    return bool(record and record.kind == "secondmate")
