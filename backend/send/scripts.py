"""Running a home's own scripts, and reading their exits as honest receipts."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import CockpitError
from backend.core.text import one_line
from backend.home.capabilities import script
from backend.home.paths import Home
from backend.send.receipt import DELIVERED, NOT_SENT, UNCONFIRMED, Receipt
from backend.tmux.runner import Tmux

MAX_ARGUMENT_BYTES = 120 << 10
"""Linux allows 128 KB in one argument, and fm-send.sh takes its text no other way."""
OWN_COMMAND = (sys.executable, "-P", "-m", "cockpit")

_TIMEOUT_SECONDS = 240
_LEASED = 6


class Outcome(NamedTuple):
    code: int
    """Negative if it was killed or ran out of time."""
    output: str
    errors: str

    @property
    def said(self) -> list[str]:
        """Its lines on standard error, less the watcher's banner."""
        lines = map(one_line, self.errors.split("\n"))
        return [line for line in lines if line and not line.startswith(("●", "━", "WARNING:"))]

    @property
    def complaint(self) -> str:
        words = " ".join(self.said[-3:]).removeprefix("error: ").removeprefix("cockpit: ")
        return words[:500] or f"the script exited with status {self.code}"

    @property
    def receipt(self) -> Receipt:
        if self.code == 0:
            return Receipt(DELIVERED)
        if self.code == _LEASED:
            return Receipt(NOT_SENT, "the supervisor is working on this task; try again soon")
        # Only these exits are refusals. Any other may have come half-way through.
        return Receipt(NOT_SENT if self.code in (1, 2, 127) else UNCONFIRMED, self.complaint)


def required_script(home: Home, name: str) -> Path:
    if found := script(home, name):
        return found
    raise CockpitError(f"this home has no bin/{name}")


def run_script(
    home: Home,
    tmux: Tmux,
    argv: Sequence[str | Path],
    stdin: str = "",
    environment: Mapping[str, str] = {},
) -> Outcome:
    # Plain `tmux` takes its socket from TMUX. The pane that we run in means nothing to a script.
    settings = {**os.environ, **environment, "FM_HOME": str(home.root)}
    settings |= {"TMUX": f"{tmux.socket},0,0", "COCKPIT_TMUX_SOCKET": tmux.socket}
    settings.pop("TMUX_PANE", None)
    for name in ("state", "data", "config", "projects"):
        if getattr(home, name) != home.root / name:
            settings[f"FM_{name.upper()}_OVERRIDE"] = str(getattr(home, name))
    # Files, because a pipe would stay open in anything that the script leaves running.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            code = subprocess.run(
                argv,
                input=stdin.encode(),
                stdout=output,
                stderr=errors,
                cwd=home.root,
                env=settings,
                timeout=_TIMEOUT_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            return Outcome(-1, "", f"the script did not finish in {_TIMEOUT_SECONDS} s")
        except OSError as error:
            return Outcome(127, "", f"cannot run {argv[0]}: {error.strerror}")
        output.seek(0)
        errors.seek(0)
        return Outcome(code, *(file.read().decode(errors="replace") for file in (output, errors)))


def send_receipt(outcome: Outcome) -> Receipt:
    """Read an exit of ``fm-send.sh``, which may exit 1 after the text has arrived."""
    said = " ".join(outcome.said).lower()  # Whole: the telling words end a line of long paths.
    if outcome.code == 1:
        if any(sign in said for sign in ("unconfirmed", "not submitted", "unknown")):
            return Receipt(UNCONFIRMED, outcome.complaint)
        if "do not resend" in said:
            return Receipt(DELIVERED, outcome.complaint)
    return outcome.receipt
