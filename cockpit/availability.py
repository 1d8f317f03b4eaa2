"""Why an action cannot be taken just now. Each check returns the reason, or nothing."""

from collections.abc import Callable

from backend.fleet.snapshot import FIRST_MATE, Request, Snapshot
from cockpit.panels.sent import Sent
from cockpit.situation import Situation

Check = Callable[[Situation], str]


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
    awake = snapshot and len(snapshot.needs) > len(situation.snoozed)
    return fleet(situation) or ("" if awake else "Nothing else needs you.")


def need(situation: Situation) -> str:
    return fleet(situation) or ("" if situation.needs else "Select something that needs you first.")


def main_fleet(situation: Situation) -> str:
    """Words to a secondmate go from the fleet above it, marked, so that its reply is tracked."""
    elsewhere = (
        f"This is {situation.lead}'s own fleet. Go back, and message {situation.lead} there."
    )
    return fleet(situation) or (elsewhere if situation.lead else "")


def listener(situation: Situation) -> str:
    if situation.agent == FIRST_MATE:
        return main_fleet(situation)
    return "" if situation.chosen else agent(situation)


def question(situation: Situation) -> str:
    asked = situation.question
    if asked is None:
        menu = situation.need("dialog") and "It waits at a dialog, which takes direct typing."
        return fleet(situation) or menu or "No open question is selected."
    if asked.kind == "hold":
        return hold(situation)
    return "" if situation.task else f"{asked.task} has no task record, so nobody would get it."


def hold(situation: Situation) -> str:
    held = situation.need("hold")
    return _order(situation, "release-hold", held.task) if held else "Select a hold first."


def is_ready(snapshot: Snapshot, task_id: str) -> bool:
    return any(need.kind == "pr_ready" and need.task == task_id for need in snapshot.needs)


def ready(situation: Situation) -> str:
    if not (situation.snapshot and is_ready(situation.snapshot, situation.agent)):
        return "Select a task whose work is ready first."
    return main_fleet(situation) or _order(situation, "merge", FIRST_MATE)


def order(kind: str, first: Check = task) -> Check:
    return lambda situation: first(situation) or _order(situation, kind, situation.agent)


def _order(situation: Situation, kind: str, recipient: str) -> str:
    from backend.send.plan import why_unavailable

    assert situation.snapshot
    reason = why_unavailable(situation.snapshot, kind, recipient)
    return reason and f"Not possible: {reason}."


def kept(situation: Situation) -> str:
    sent = situation.value
    return "" if isinstance(sent, Sent) and sent.order else "Select something under Sent first."


def unsent(situation: Situation) -> str:
    sent = situation.value
    if not (isinstance(sent, Sent) and sent.order):
        return kept(situation)
    from backend.send.outbox import can_send_again

    return "" if can_send_again(sent.order) else "It may have arrived, so it is not sent again."


def pull_request(situation: Situation) -> str:
    found = situation.task and situation.task.pr_url
    return task(situation) or ("" if found else f"{situation.agent} has no pull request yet.")


def report(situation: Situation) -> str:
    return "" if isinstance(situation.value, Request) else task(situation)


def secondmate(situation: Situation) -> str:
    meta = situation.task.meta if situation.task else None
    if meta is None or meta.kind != "secondmate" or not meta.get("home"):
        return "Select a secondmate first."
    return f"Its fleet is on {meta.remote_host}." if meta.remote_host else ""


def own_home(situation: Situation) -> str:
    own = situation.snapshot and situation.snapshot.home.own
    return fleet(situation) or ("" if own else "firstmate runs this home, so ask the first mate.")


def own_task(situation: Situation) -> str:
    return own_home(situation) or task(situation)
