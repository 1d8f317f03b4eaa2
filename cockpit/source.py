"""The newest snapshot of a fleet, handed from its thread to whoever shows it."""

import threading
from collections.abc import Callable

from backend.fleet.follow import Follower
from backend.fleet.snapshot import Snapshot
from backend.home.paths import Home
from backend.tmux.panes import own_pane_id
from backend.tmux.runner import Tmux

_LAUNCH_SECONDS = 2.0


class FleetSource:
    """Starts reading at once, so that the first read overlaps the app's own start-up."""

    def __init__(self, home: Home, tmux: Tmux) -> None:
        self.home = home
        self.follower = Follower(home, tmux, own_pane_id(tmux))
        self.on_news: Callable[[], object] | None = None
        self.shown = threading.Event()
        """Until it is set, further reading would only compete with the first frame."""
        self._latest: Snapshot | None = None
        self._taken: Snapshot | None = None
        self._error: Exception | None = None
        threading.Thread(target=self._run, name="fleet", daemon=True).start()

    def latest(self) -> Snapshot | None:
        if self._error:
            raise self._error
        return self._latest

    def take(self) -> Snapshot | None:
        """Return the newest snapshot, unless it has been taken before."""
        latest, taken = self.latest(), self._taken
        self._taken = latest
        return None if latest is taken else latest

    def _run(self) -> None:
        try:
            for snapshot in self.follower:
                self._latest = snapshot
                self._announce()
                self.shown.wait(_LAUNCH_SECONDS)
        except Exception as error:
            self._error = error
            self._announce()

    def _announce(self) -> None:
        if self.on_news:
            self.on_news()
