"""What every scripted agent does: take turns, work through steps, and run real commands."""

import os
import queue
import re
import shlex
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from backend.core.errors import CockpitError
from backend.crew.throwaway import PACE_VARIABLE
from backend.crew.turns import note_turn
from backend.demo.console import Console
from backend.home.paths import Home
from backend.home.steering import acknowledge_steer, pending_steers, read_steer
from backend.send.marker import MARK, SEPARATOR

STORY_VARIABLE = "COCKPIT_SCRIPTED_STORY"
"""Set in the demo, where the agents act out ``story.toml``."""

Step = dict[str, Any]

_SHOWN_LINES = 6
_SHOWN_ARGUMENT_CHARS = 48


class Ran(NamedTuple):
    ok: bool
    output: str


class Agent:
    """A step is a table whose first key names a ``do_`` method, with a ``pause`` to follow it."""

    def __init__(self, console: Console, home: Home, name: str) -> None:
        self.console, self.home, self.name = console, home, name
        self.steps: deque[Step] = deque()
        self.waiting = False
        """The steps stand still until a message moves them on."""
        self._pace = float(os.environ.get(PACE_VARIABLE) or 1)
        self._due = 0.0

    def hear(self, text: str) -> None:
        raise NotImplementedError

    def live(self) -> None:
        interrupted = False
        while True:
            working = bool(self.steps) and not self.waiting and not interrupted
            if not working and self.console.heard.empty():
                self._turn("")
            try:
                wait = max(0, self._due - time.monotonic()) if working else None
                text = self.console.heard.get(timeout=wait)
            except queue.Empty:
                self._attempt(self._step)
                continue
            interrupted = text is None
            if text is None:
                self.console.add("failed", "Interrupted", "Send a message and I will carry on.")
            else:
                self._turn(self.console.busy or "Thinking")
                self._attempt(self._think_about, text)

    def do_say(self, text: str) -> None:
        self.console.add("said", text)

    def do_think(self, label: str) -> None:
        self._turn(label)

    def do_run(self, command: str) -> None:
        self.run(*shlex.split(command))

    def run(self, *argv: str, shown: bool = True) -> Ran:
        """Run a real command, and show it with the start of what it printed."""
        try:
            done = subprocess.run(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            ran = Ran(done.returncode == 0, done.stdout.rstrip())
        except OSError as error:
            ran = Ran(False, str(error))
        if shown or not ran.ok:
            words = (_shortened(word.replace(str(self.home.root), ".")) for word in argv)
            self.console.add(
                "tool" if ran.ok else "failed", f"Bash({' '.join(words)})", brief(ran.output)
            )
        return ran

    def instructions(self, home: Home) -> Iterator[str]:
        """Yield each waiting instruction, and acknowledge it once the caller has taken it up."""
        for path in pending_steers(home, self.name):
            text = unmarked(read_steer(path))
            self.console.add("tool", f"Read({path.parent.name}/{path.name})", brief(text))
            yield text
            acknowledge_steer(path)

    def _think_about(self, text: str) -> None:
        time.sleep(0.4 * self._pace)
        self.hear(text)

    def _step(self) -> None:
        step = self.steps.popleft()
        (verb, subject), *others = step.items()
        options = {key: value for key, value in others if key not in ("pause", "seconds")}
        self._due = time.monotonic() + step.get("seconds", step.get("pause", 0.6) * self._pace)
        getattr(self, f"do_{verb}")(subject, **options)

    def _attempt(self, work: Callable[..., None], *arguments: str) -> None:
        try:
            work(*arguments)
        except (CockpitError, OSError) as error:
            self.console.add("failed", "Error", str(error))

    def _turn(self, label: str) -> None:
        if bool(label) != bool(self.console.busy):
            self._attempt(lambda: note_turn(self.home, "busy" if label else "idle"))
        self.console.set_busy(label)


def is_marked(text: str) -> bool:
    return text.startswith(MARK)


def unmarked(text: str) -> str:
    return text.removeprefix(MARK).strip()


def operation(text: str) -> str:
    """Return the kind of an operational line, or empty for any other text."""
    found = re.match(rf"{SEPARATOR}FIRSTMATE_OP: v1 ([a-z-]+): ", text)
    return found[1] if found else ""


def brief(output: str) -> str:
    lines = output.strip("\n").split("\n")
    if len(lines) > _SHOWN_LINES + 1:
        lines[_SHOWN_LINES:] = [f"… +{len(lines) - _SHOWN_LINES} lines"]
    return "\n".join(lines)


def story() -> dict[str, Any]:
    """Return the demo's story, or nothing outside the demo."""
    if not os.environ.get(STORY_VARIABLE):
        return {}
    import tomllib

    return tomllib.loads(Path(__file__).with_name("story.toml").read_text(encoding="utf-8"))


def _shortened(word: str) -> str:
    if " " not in word:
        return word
    cut = len(word) > _SHOWN_ARGUMENT_CHARS
    return f'"{word[:_SHOWN_ARGUMENT_CHARS].rsplit(" ", 1)[0]}…"' if cut else f'"{word}"'
