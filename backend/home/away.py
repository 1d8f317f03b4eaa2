"""``state/.afk`` and ``state/.afk-contract``. Read only: an away record grants authority."""

from typing import NamedTuple

from backend.home.fields import parse_epoch


class Posture(NamedTuple):
    mode: str = "present"
    """``present``, ``away`` or ``quiet``."""
    since: int | None = None


def parse_posture(flag: str | None, contract: str | None) -> Posture:
    """Judge the two files' text. Either may exist alone."""
    if contract is not None:
        # The captain's own words come last, and may look like fields.
        head = contract.partition("\nwords:")[0]
        fields = dict(line.partition(": ")[::2] for line in head.split("\n"))
        mode = "quiet" if fields.get("mode") == "quiet" else "away"
        return Posture(mode, parse_epoch(fields.get("entered_epoch", "")))
    if flag is not None:
        lines = flag.split("\n")
        since = next(filter(None, map(parse_epoch, lines)), None)
        return Posture("quiet" if lines[0] == "quiet" else "away", since)
    return Posture()
