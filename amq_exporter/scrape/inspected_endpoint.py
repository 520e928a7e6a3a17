"""An endpoint as `check` and `top` use it: scraped, and then asked what no scrape asks."""

import asyncio
from functools import partial

from amq_exporter.brokers.clients import Clients
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.failures import failure_of
from amq_exporter.brokers.inspection import Inspection, inspect, read_clients
from amq_exporter.file_threads import read_in_thread
from amq_exporter.findings.audit.configuration import Loaded, declared_in, load
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.scrape.endpoint import Endpoint
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Destination, Snapshot


class InspectedEndpoint(Endpoint):
    def __init__(self, settings: BrokerSettings, overall: asyncio.Semaphore) -> None:
        super().__init__(settings, overall)
        self._contexts: dict[str, BrokerContext] = {}

    @property
    def origin(self) -> str:
        return self._client.origin

    async def load_config_file(self) -> Loaded:
        """Call it before the first read, which the file helps."""
        loaded: Loaded = ()
        if file := self.settings.broker_config_file:
            try:
                loaded = await read_in_thread(file, "audit", partial(load, file)).result()
            except OSError as error:
                loaded = f"cannot read {file}: {error.strerror}"
        self.declared = declared_in(loaded)
        return loaded

    def _new_context(self, label: str, bean: BrokerBean) -> BrokerContext:
        self._contexts[label] = super()._new_context(label, bean)
        return self._contexts[label]

    async def inspect(self, snapshot: Snapshot, seconds: float, browse: bool) -> Inspection:
        inspection = Inspection()
        if not snapshot.broker or not snapshot.broker.active or snapshot.failure:
            return inspection
        reads = PacedReads(self._client)
        try:
            async with asyncio.timeout(seconds):
                await inspect(self._contexts[snapshot.label], reads, snapshot, inspection, browse)
        except (JolokiaError, TimeoutError) as error:
            reads.note(failure_of(error).detail)
        inspection.problem = reads.problem
        return inspection

    async def clients(
        self, snapshot: Snapshot, destination: Destination, seconds: float
    ) -> Clients:
        if snapshot.heap_pressure:
            return Clients(notes=["The broker's heap is too full to ask for its clients."])
        reads, clients = PacedReads(self._client, self.memory.pacing), Clients()
        try:
            async with asyncio.timeout(seconds):
                clients = await read_clients(self._contexts[snapshot.label], reads, destination)
        except (JolokiaError, TimeoutError) as error:
            reads.note(failure_of(error).detail)
        if reads.problem:
            clients.notes.append(f"Some clients may be missing: {reads.problem}.")
        return clients
