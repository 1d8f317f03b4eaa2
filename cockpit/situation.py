"""What the captain is looking at: the one value that actions and drawing both start from."""

from typing import NamedTuple

from backend.fleet.snapshot import Endpoint, Need, Snapshot, Task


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

    @property
    def task(self) -> Task | None:
        return self.snapshot.tasks.get(self.agent) if self.snapshot else None

    @property
    def endpoint(self) -> Endpoint:
        return (self.snapshot and self.snapshot.endpoint(self.agent)) or Endpoint()

    @property
    def needs(self) -> list[Need]:
        """The selected need, or else all those of the selected task."""
        if self.item and isinstance(self.item.value, Need):
            return [self.item.value]
        return [n for n in self.snapshot.needs if n.task == self.agent] if self.snapshot else []
