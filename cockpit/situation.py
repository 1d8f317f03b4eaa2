"""What the captain is looking at: the one value that actions and drawing both start from."""

from typing import NamedTuple

from backend.fleet.snapshot import FIRST_MATE, Endpoint, Need, Snapshot, Task


class Item(NamedTuple):
    """A row of a panel."""

    id: str
    agent: str
    """The task or ``FIRST_MATE`` that it is about; empty if it has no agent."""
    value: object


class Situation(NamedTuple):
    snapshot: Snapshot | None = None
    item: Item | None = None
    """None if the selected row has gone."""
    agent: str = ""
    read_only: bool = False
    has_home: bool = True
    lead: str = ""
    """The secondmate whose own fleet this is. There, ``FIRST_MATE`` stands for that secondmate."""
    chosen: tuple[str, ...] = ()
    snoozed: frozenset[str] = frozenset()
    """The ids of needs."""

    @property
    def addressees(self) -> tuple[str, ...]:
        """Who a message would go to. With the first mate selected, it is never a worker."""
        return self.chosen if self.chosen and self.agent != FIRST_MATE else (self.agent,)

    @property
    def value(self) -> object:
        return self.item.value if self.item else None

    @property
    def task(self) -> Task | None:
        return self.snapshot.tasks.get(self.agent) if self.snapshot else None

    @property
    def endpoint(self) -> Endpoint:
        return (self.snapshot and self.snapshot.endpoint(self.agent)) or Endpoint()

    @property
    def calm(self) -> bool:
        return bool(self.snapshot and self.snapshot.calm)

    @property
    def lead_name(self) -> str:
        return f"secondmate {self.lead}" if self.lead else FIRST_MATE

    @property
    def recipient(self) -> str:
        """Who the selected agent is: "first mate", "worker login-fix" or "secondmate docs"."""
        if self.agent == FIRST_MATE:
            return self.lead_name
        standing = self.task and self.task.meta.kind == "secondmate"
        return f"{'secondmate' if standing else 'worker'} {self.agent}"

    @property
    def needs(self) -> list[Need]:
        """The selected need, or else all those of the selected task."""
        if isinstance(self.value, Need):
            return [self.value]
        return [n for n in self.snapshot.needs if n.task == self.agent] if self.snapshot else []

    def need(self, *kinds: str) -> Need | None:
        return next((need for need in self.needs if need.kind in kinds), None)

    @property
    def question(self) -> Need | None:
        return self.need("decision", "blocked", "hold", "asks")
