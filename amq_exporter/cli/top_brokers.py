"""Where `top` gets its status without an exporter: it reads and judges the brokers itself."""

import asyncio

from amq_exporter import clock
from amq_exporter.brokers.clients import Clients, busiest_first
from amq_exporter.findings.audit.configuration import Loaded, judge_loaded
from amq_exporter.scrape.fleet import request_slots
from amq_exporter.scrape.inspected_endpoint import InspectedEndpoint
from amq_exporter.settings import Settings
from amq_exporter.snapshot import Snapshot
from amq_exporter.status.backlogs import key_of
from amq_exporter.status.model import Backlog, Query, Status
from amq_exporter.status.survey import Source, survey


class Brokers:
    """Reads the brokers for `top`. Must be created inside the event loop."""

    def __init__(self, settings: Settings) -> None:
        overall = request_slots(settings)
        self._endpoints = [InspectedEndpoint(broker, overall) for broker in settings.targets()]
        self._seconds = settings.scrape.timeout
        self._loaded: dict[InspectedEndpoint, Loaded] = {}
        # The previous list of clients and its time, by the broker and the destination's kind.
        self._clients: dict[tuple[str, str | None], tuple[Clients, float]] = {}

    async def ask(self, query: Query) -> Status:
        sources = await asyncio.gather(*map(self._read, self._endpoints))
        status = survey(sources, query, names_clients=True)
        by_label = {
            snapshot.label: (endpoint, snapshot)
            for endpoint, source in zip(self._endpoints, sources, strict=True)
            for snapshot in source.snapshots
        }
        await asyncio.gather(
            *(self._list_clients(each, *by_label[each.broker]) for each in status.backlogs)
        )
        return status

    async def aclose(self) -> None:
        for endpoint in self._endpoints:
            await endpoint.close()

    async def _read(self, endpoint: InspectedEndpoint) -> Source:
        if endpoint not in self._loaded:
            self._loaded[endpoint] = await endpoint.load_config_file()
        snapshots = await endpoint.read(self._seconds)
        for snapshot in snapshots:
            snapshot.findings = judge_loaded(snapshot, self._loaded[endpoint])
        histories = [endpoint.history(snapshot) for snapshot in snapshots]
        return Source(endpoint.settings.label, endpoint.settings, snapshots, histories)

    async def _list_clients(
        self, backlog: Backlog, endpoint: InspectedEndpoint, snapshot: Snapshot
    ) -> None:
        if not backlog.detail:
            return
        of_its_kind = snapshot.topics if backlog.kind == "topic" else snapshot.queues
        place = backlog.name, backlog.client_id, backlog.subscription
        destination = next((each for each in of_its_kind if key_of(each) == place), None)
        if not destination:
            return
        clients = await endpoint.clients(snapshot, destination, self._seconds)
        key, now = (backlog.broker, f"{backlog.kind} {destination.name}"), clock.now()
        if key in self._clients:
            earlier, then = self._clients[key]
            clients.set_rates(earlier, now - then)
        self._clients[key] = clients, now
        backlog.detail.clients = busiest_first(list(clients.listed.values()))
        backlog.detail.client_notes = clients.notes
