"""Telling a worker that its steering inbox holds something."""

from backend.home.paths import Home
from backend.home.steering import steering_dir
from backend.send.marker import MARK
from backend.send.receipt import Receipt
from backend.send.typed import type_message
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux

DOORBELL = f"{MARK}Firstmate instruction waiting: "
"""How every doorbell starts."""


def doorbell_text(home: Home, task_id: str) -> str:
    folder = steering_dir(home, task_id)
    return (
        f"{DOORBELL}read each .msg file in {folder} in number order, act on it, "
        "and move it into handled/ there."
    )


def ring_doorbell(home: Home, tmux: Tmux, task_id: str, pane: PaneRef, harness: str) -> Receipt:
    return type_message(tmux, pane, harness, doorbell_text(home, task_id))
