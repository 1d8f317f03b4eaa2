"""The folder that a run leaves behind. Everything in it has been cleared of credentials."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from backend.core.errors import CockpitError
from backend.core.files import append_line, open_regular
from backend.core.settings import state_dir
from backend.home.paths import Home
from backend.tmux.capture import history_text
from backend.tmux.panes import list_panes
from backend.tmux.runner import Tmux
from backend.trace.logins import Secrets

MAX_FILE_BYTES = 16 << 20

_NEVER = shutil.ignore_patterns(
    ".env*", "*.env", "*credentials*.json", "auth.json", "*.pem", ".git"
)


class Evidence:
    def __init__(self, parent: Path | None, feature: str, secrets: Secrets) -> None:
        parent = (parent or state_dir() / "traces").absolute()
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        prefix = f"{feature}-{time.strftime('%Y%m%d-%H%M%S')}-"
        self.folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        self._secrets, self._captures = secrets, 0

    def said(self, text: str) -> None:
        append_line(self.folder / "captain.txt", self._secrets.removed_from(text))

    def capture(self, tmux: Tmux, moment: str) -> None:
        """Keep the text of every pane."""
        self._captures += 1
        with suppress(CockpitError):
            for pane in list_panes(tmux):
                name = f"{self._captures:02}-{moment}-{pane.window.replace('/', '_')[:80]}.txt"
                with suppress(CockpitError):
                    self.write(f"panes/{name}", f"{history_text(tmux, pane.ref)}\n")

    def keep_records(self, home: Home) -> None:
        for top in (home.state, home.data):
            for folder, folders, files in os.walk(top):
                skipped = _NEVER(folder, folders + files)
                folders[:] = set(folders) - skipped
                for path in (Path(folder, name) for name in set(files) - skipped):
                    with suppress(CockpitError):  # A link could lead anywhere, so none is followed.
                        self._copy(path, str(path.relative_to(home.root)))

    def write_json(self, name: str, value: Mapping[str, Any]) -> dict[str, Any]:
        """Return what was written."""
        cleared: dict[str, Any] = self._cleared(value)
        self.write(name, f"{json.dumps(cleared, indent=2)}\n")
        return cleared

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = self._secrets.removed_from(text).encode(errors="surrogateescape")
        (self.folder / name).write_bytes(data)

    def _copy(self, path: Path, name: str) -> None:
        if file := open_regular(path, follow_links=False):
            with file:
                self.write(name, file.read(MAX_FILE_BYTES).decode(errors="surrogateescape"))

    def _cleared(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self._cleared(member) for key, member in value.items()}
        if isinstance(value, list):
            return list(map(self._cleared, value))
        return self._secrets.removed_from(value) if isinstance(value, str) else value
