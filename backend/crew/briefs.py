"""What an agent is told at launch: its brief, and the operational line that points to it."""

import shlex
from string import Template

from backend.core.files import read_text, write_atomically
from backend.core.harnesses import Harness
from backend.crew.charter import shipped_text
from backend.home.meta import Meta
from backend.home.paths import Home
from backend.send.marker import LABEL, SEPARATOR

MARKER_WORDS = (
    f"the label `{LABEL}` followed by an invisible separator (U+{ord(SEPARATOR):04X}) that a "
    "person cannot type; some harnesses strip the separator and leave the label"
)
OPERATIONAL = f"{SEPARATOR}FIRSTMATE_OP: v1 "


def operational(kind: str, body: str) -> str:
    """Return a line that is from the machinery and not the captain. Calm mode folds these."""
    return f"{OPERATIONAL}{kind}: {body}"


def as_shown_by(harness: Harness, line: str) -> str:
    return line.removeprefix(SEPARATOR) if harness.visible_start else line


def launch_line(home: Home, task_id: str, note: str = "") -> str:
    line = f"You are the worker on task {task_id}. Read {home.brief(task_id)} and follow it."
    return operational("launch-brief", f"{line} {note}".rstrip())


def save_request(home: Home, task_id: str, text: str) -> None:
    (home.data / task_id).mkdir(mode=0o700, exist_ok=True)
    write_atomically(home.data / task_id / "request.md", f"{text.strip()}\n")


def saved_request(home: Home, task_id: str) -> str:
    return (read_text(home.data / task_id / "request.md") or "").strip()


def write_brief(home: Home, task_id: str, meta: Meta, base: str) -> None:
    ending = "scout" if meta.kind == "scout" else meta.get("mode").lower()
    template = shipped_text("brief.md") + shipped_text(f"done-{ending}.md")
    text = Template(template).substitute(
        id=task_id,
        kind=meta.kind,
        request=saved_request(home, task_id),
        worktree=meta.worktree,
        branch=meta.get("branch"),
        base=base,
        report=home.report(task_id),
        marker=MARKER_WORDS,
    )
    write_atomically(home.brief(task_id), text)


def secondmate_charter(parent: Home, mate_id: str, scope: str, charter: str) -> str:
    command = f"cockpit --home {shlex.quote(str(parent.root))}"
    own_part = Template(shipped_text("secondmate.md"))
    values = {"id": mate_id, "scope": scope, "parent": command, "marker": MARKER_WORDS}
    return f"{own_part.substitute(values)}\n{charter}"
