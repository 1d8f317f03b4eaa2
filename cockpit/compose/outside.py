"""Writing in the captain's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from backend.core.errors import CockpitError
from backend.core.files import read_text, why


def edited_outside(text: str) -> str:
    """Run ``$VISUAL`` or ``$EDITOR`` on the text. The terminal must be free for it."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="cockpit-") as folder:
        path = Path(folder, "message.md")
        path.write_text(text, encoding="utf-8")
        try:
            code = subprocess.run([*shlex.split(command), str(path)]).returncode
        except (OSError, ValueError) as error:
            reason = why(error) if isinstance(error, OSError) else str(error)
            raise CockpitError(f"cannot run {command}: {reason}; set EDITOR") from error
        if code:
            raise CockpitError(f"{command} exited with {code}, so the text is as it was")
        return (read_text(path) or "").removesuffix("\n")
