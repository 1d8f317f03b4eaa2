"""What the watcher saw of one agent on its rounds."""

from typing import NamedTuple

from backend.fleet.snapshot import Endpoint
from backend.home.meta import Meta


class Sighting(NamedTuple):
    meta: Meta
    endpoint: Endpoint
    busy: bool = False
    dialog: str = ""

    @property
    def trouble(self) -> str:
        if self.endpoint.gone:
            return "its agent has exited" if self.endpoint.exists else "its window is closed"
        return f"stopped at a dialog: {self.dialog}" if self.dialog else ""
