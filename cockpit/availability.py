"""Why an action cannot be taken just now. Each check returns the reason, or nothing."""

from backend.fleet.snapshot import FIRST_MATE
from cockpit.situation import Situation


def always(situation: Situation) -> str:
    return ""


def fleet(situation: Situation) -> str:
    if not situation.has_home:
        return "No home is open."
    return "" if situation.snapshot else "The home is still being read."


def agent(situation: Situation) -> str:
    known = situation.agent == FIRST_MATE or situation.task
    return fleet(situation) or ("" if known else "Select an agent first.")


def task(situation: Situation) -> str:
    return fleet(situation) or ("" if situation.task else "Select a task first.")


def pane(situation: Situation) -> str:
    endpoint = situation.endpoint
    return agent(situation) or ("" if endpoint.pane else endpoint.why_no_view or "It has no pane.")


def tmux(situation: Situation) -> str:
    snapshot = situation.snapshot
    return fleet(situation) or (
        f"{snapshot.server.message}." if snapshot and snapshot.server.message else ""
    )


def pane_or_pick(situation: Situation) -> str:
    if situation.agent == FIRST_MATE and not situation.endpoint.pane:
        return tmux(situation)
    return pane(situation)


def needs(situation: Situation) -> str:
    snapshot = situation.snapshot
    return fleet(situation) or ("" if snapshot and snapshot.needs else "Nothing needs you.")
