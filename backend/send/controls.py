"""Keys, interrupts, relaunches and the captain's holds."""

import tempfile
from pathlib import Path

from backend.core.errors import CockpitError, TmuxError, TmuxTimeout
from backend.core.files import explained, read_text
from backend.home.backlog import parse_backlog
from backend.home.busy import write_busy
from backend.home.capabilities import script
from backend.home.meta import Meta
from backend.home.paths import TASK_ID, Home
from backend.send.messages import Journal
from backend.send.orders import DEFER_HOLD, RELEASE_HOLD, Order, why_not_settled
from backend.send.receipt import DELIVERED, NOT_SENT, UNCONFIRMED, Receipt
from backend.send.scripts import OWN_COMMAND, required_script, run_script
from backend.send.target import Target, find_pane, recipient
from backend.send.typed import pane_turn
from backend.tmux.input import NamedKey, send_keys
from backend.tmux.runner import Tmux


def press_key(home: Home, tmux: Tmux, order: Order, journal: Journal, key: str = "") -> Order:
    target, key = recipient(home, order.recipient), key or order.text
    if not target.meta.on_local_tmux:
        program = required_script(home, "fm-send.sh")
        return _run(home, tmux, order, journal, [program, target.name, "--key", key])
    pane = find_pane(home, tmux, target)
    # After an Escape, muse puts the interrupted prompt back in its composer.
    keys = [key, "C-u"] if key == "Escape" and target.meta.harness.startswith("muse") else [key]
    with pane_turn(pane):
        order = journal(order._replace(started=True))
        try:
            send_keys(tmux, pane, map(NamedKey, keys))
        except TmuxError as error:
            state = UNCONFIRMED if isinstance(error, TmuxTimeout) else NOT_SENT
            return order._replace(receipt=Receipt(state, str(error)))
    try:
        if key == "Escape" and target.is_task:
            record_interrupt(home, target.name, target.meta)
    except (CockpitError, OSError) as error:
        return order._replace(receipt=Receipt(DELIVERED, explained(error)))
    return order._replace(receipt=Receipt(DELIVERED))


def record_interrupt(home: Home, task_id: str, meta: Meta, only_after: str = "") -> None:
    """Claude fires no hook when it is interrupted, so its record would say busy for ever."""
    if meta.harness.startswith("claude") and home.task_file(task_id, "busy-gen").exists():
        change = ("idle", "fm-interrupt", "interrupt")
        write_busy(home, task_id, *change, generation=meta.get("busy_gen"), replacing=only_after)


def interrupt_task(home: Home, tmux: Tmux, order: Order, journal: Journal) -> Order:
    target = _task(home, order)
    if not (program := script(home, "fm-control.sh")):
        return press_key(home, tmux, order, journal, "Escape")
    if target.meta.on_local_tmux:
        find_pane(home, tmux, target)  # The script would settle for a window with a longer name.
    return _run(home, tmux, order, journal, [program, target.name, "interrupt"])


def relaunch_task(home: Home, tmux: Tmux, order: Order, journal: Journal) -> Order:
    name = _task(home, order).name
    if home.own:
        argv: list[str | Path] = [*OWN_COMMAND, "task", "relaunch", name, f"--note={order.text}"]
    else:
        argv = [required_script(home, "fm-control.sh"), name, "relaunch", "--note", order.text]
    return _run(home, tmux, order, journal, argv)


def settle_hold(home: Home, tmux: Tmux, order: Order, journal: Journal) -> Order:
    row_id, release = order.recipient, ["--release"] * (order.kind == RELEASE_HOLD)
    _check_still_held(home, order.kind, row_id)
    program = [*OWN_COMMAND, "task"] if home.own else [required_script(home, "fm-captain-hold.sh")]
    if order.kind == DEFER_HOLD:
        reason = [f"--reason={order.text}"] if home.own else ["--reason", order.text]
        words = ["hold", row_id, *reason, "--until", order.until]
        return _run(home, tmux, order, journal, [*program, *words])
    if home.own:
        words = ["answer", row_id, *release, "-"]
        return _run(home, tmux, order, journal, [*program, *words], order.text)
    with tempfile.NamedTemporaryFile(prefix=".decision-", dir=home.private) as decision:
        decision.write(order.text.encode())
        decision.flush()
        words = ["answer", row_id, "--decision-file", decision.name, *release]
        return _run(home, tmux, order, journal, [*program, *words])


def _check_still_held(home: Home, kind: str, row_id: str) -> None:
    if not TASK_ID.fullmatch(row_id) or row_id.startswith("-"):
        raise CockpitError(f"{row_id!r} is not a task id")
    backlog = read_text(home.data / "backlog.md")
    # A backlog that is kept elsewhere is left to the script's own check.
    if backlog and (reason := why_not_settled(parse_backlog(backlog), kind, row_id)):
        raise CockpitError(reason)


def _task(home: Home, order: Order) -> Target:
    target = recipient(home, order.recipient)
    if not target.is_task:
        raise CockpitError(f"{target.name} is not a task")
    return target


def _run(
    home: Home, tmux: Tmux, order: Order, journal: Journal, argv: list[str | Path], stdin: str = ""
) -> Order:
    order = journal(order._replace(started=True))
    return order._replace(receipt=run_script(home, tmux, argv, stdin).receipt)
