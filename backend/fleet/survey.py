"""The part of a snapshot that comes from other processes, which may be slow or stuck."""

from collections.abc import Mapping
from typing import NamedTuple

from backend.fleet.endpoints import Panes
from backend.fleet.first_mate import FirstMateFinder
from backend.fleet.glances import Glances
from backend.fleet.snapshot import Endpoint, FirstMate, Glance, Server
from backend.home.meta import Meta
from backend.home.paths import Home
from backend.tmux.panes import PaneRef
from backend.tmux.runner import Tmux


class Survey(NamedTuple):
    server: Server = Server()
    first_mate: FirstMate = FirstMate()
    endpoints: Mapping[str, tuple[Meta, Endpoint]] = {}
    """By task id, each with the record that it was found from."""
    glances: Mapping[PaneRef, Glance] = {}

    def endpoint(self, task_id: str, meta: Meta) -> Endpoint:
        found_from, endpoint = self.endpoints.get(task_id, (None, None))
        if found_from and endpoint and (found_from is meta or _place(found_from) == _place(meta)):
            return endpoint
        return Endpoint(None, "unreadable", why_no_view="Looking for its window…")


class Surveyor:
    def __init__(self, home: Home, tmux: Tmux, hidden_pane: str = "") -> None:
        self._panes = Panes(tmux, hidden_pane)
        self._finder = FirstMateFinder(home)
        self._glances = Glances()

    def survey(self, metas: Mapping[str, Meta]) -> Survey:
        panes = self._panes.refresh()
        local = [meta.target for meta in metas.values() if meta.on_local_tmux]
        panes.inspect(pane for target in local for pane in panes.named(target))
        endpoints = {task_id: (meta, panes.endpoint(meta)) for task_id, meta in metas.items()}
        first_mate = self._finder.find(panes)
        agents = {
            endpoint.pane: endpoint.harness or meta.harness
            for meta, endpoint in (*endpoints.values(), (Meta({}), first_mate.endpoint))
            if endpoint.pane and not endpoint.gone
        }
        self._glances.refresh(panes, agents, first_mate.endpoint.pane)
        glances = dict(self._glances.seen)
        if first_mate.endpoint.pane:
            first_mate = first_mate._replace(glance=glances.get(first_mate.endpoint.pane))
        return Survey(panes.server, first_mate, endpoints, glances)


def _place(meta: Meta) -> tuple[str, str, str]:
    return meta.remote_host, meta.backend, meta.target
