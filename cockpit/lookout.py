"""What the captain has seen: snoozed items, alerts for new ones, and what came while away."""

from collections.abc import Callable

from textual.message_pump import MessagePump

from backend.fleet.attention import Attention, Recap, mark_seen, since_you_left
from backend.fleet.snapshot import Snapshot
from backend.home.paths import Home
from cockpit.background import in_background
from cockpit.options import Options
from cockpit.terminal.alerts import alert, set_title

AWAY_SECONDS = 300
"""With no input for this long, the captain is taken to have left."""
_NEWS_SECONDS = 120
"""How long the summary stays up once the captain is back."""
_RECORD_SECONDS = 5


class Lookout:
    def __init__(
        self,
        home: Home,
        options: Options,
        owner: MessagePump,
        on_change: Callable[[], None],
        *,
        sets_title: bool,
    ) -> None:
        self.attention = Attention(home, read_only=options.read_only, clock=options.clock)
        self.recap = Recap()
        self._options, self._owner, self._on_change = options, owner, on_change
        self._latest: Snapshot | None = None
        self._seen: Snapshot | None = None
        """The fleet at the captain's last input, until that is recorded."""
        self._summed_up: Snapshot | None = None
        self._input_at = self._recorded_at = options.clock()
        self._news_until = 0.0
        self._busy, self._sets_title = False, sets_title

    @property
    def news(self) -> Recap:
        return self.recap if self._options.clock() < self._news_until else Recap()

    def dismiss_news(self) -> None:
        self._news_until = 0
        self._on_change()

    def snoozed(self, snapshot: Snapshot) -> frozenset[str]:
        return frozenset(need.id for need in snapshot.needs if self.attention.is_snoozed(need))

    def watch(self, snapshot: Snapshot) -> None:
        before, self._latest = self._latest, snapshot
        if before is None:
            self._seen = snapshot
            self._sum_up(snapshot)
        if before is None or before.needs != snapshot.needs:
            # What is already there at launch is on screen, and needs no bell.
            if (fresh := self.attention.announce(snapshot)) and before:
                alert(self._owner, fresh, self._options.notify)
            self.retitle()

    def retitle(self) -> None:
        if self._latest and self._sets_title:
            set_title(self._owner.app, self.attention.awake(self._latest.needs))

    def saw_captain(self) -> None:
        self._input_at = now = self._options.clock()
        self._news_until = min(self._news_until, now + _NEWS_SECONDS)
        if self._latest and self._latest.posture.mode != "away":
            self._seen = self._latest

    def every_second(self) -> None:
        now, latest = self._options.clock(), self._latest
        if self._news_until and now >= self._news_until:
            self.dismiss_news()
        if latest is None or self._busy or abs(now - self._recorded_at) < _RECORD_SECONDS:
            return
        self._recorded_at = now
        if self._seen:
            self._record()
        elif latest is not self._summed_up and (
            now - self._input_at > AWAY_SECONDS or latest.posture.mode == "away"
        ):
            self._sum_up(latest)

    def close(self) -> None:
        if not self._busy:
            self._record()

    def _record(self) -> None:
        seen, self._seen = self._seen, None
        if seen and not self._options.read_only:
            mark_seen(seen, self._input_at)

    def _sum_up(self, snapshot: Snapshot) -> None:
        def take(recap: Recap) -> None:
            self._busy = False
            if recap and recap != self.recap:
                self.recap, self._news_until = recap, float("inf")
                self._on_change()

        self._busy, self._summed_up = True, snapshot
        in_background(self._owner, lambda: since_you_left(snapshot), take)
