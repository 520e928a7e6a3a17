"""An endpoint as `check` uses it: scraped, and then inspected once."""

import asyncio

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.failures import failure_of
from amq_exporter.brokers.inspection import Inspection, inspect
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.scrape.endpoint import Endpoint
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Snapshot


class InspectedEndpoint(Endpoint):
    def __init__(self, settings: BrokerSettings, overall: asyncio.Semaphore) -> None:
        super().__init__(settings, overall)
        self._contexts: dict[str, BrokerContext] = {}

    @property
    def origin(self) -> str:
        return self._client.origin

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
