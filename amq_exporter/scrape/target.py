"""An endpoint as the server uses it: simultaneous scrapes share one read."""

import asyncio
import time

from amq_exporter.brokers.failures import failure_of
from amq_exporter.scrape.endpoint import Endpoint
from amq_exporter.scrape.endpoint_memory import EndpointMemory
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Snapshot

# A read ends by its own deadline, and is given this much longer to hand its result over.
_HANDOVER = 0.2
_CLOCK_SLACK = 0.001


class Target:
    def __init__(
        self,
        settings: BrokerSettings,
        overall: asyncio.Semaphore,
        memory: EndpointMemory | None = None,
    ) -> None:
        self.settings = settings
        self.source = Endpoint(settings, overall, memory)
        # The newest snapshots, for showing without troubling the broker.
        self.latest: list[Snapshot] = []
        self._reading: asyncio.Task[list[Snapshot]] | None = None
        self._allowed_seconds = 0.0
        self._closing = False

    async def read(self, seconds: float) -> list[Snapshot]:
        """Join the read under way, or start one. A scraper that gives up does not end it."""
        if not self._reading or self._reading.done():
            self._reading = asyncio.create_task(self._read(seconds))
            self._allowed_seconds = seconds
        reading, allowed = self._reading, self._allowed_seconds
        deadline = time.monotonic() + seconds
        await asyncio.wait([reading], timeout=seconds + _HANDOVER)
        if reading.done():
            snapshots = reading.result()
            left = deadline - time.monotonic()
            cut_short = snapshots[0].duration_seconds >= allowed - _CLOCK_SLACK
            # One scraper's short timeout must not fail another that has more time.
            if cut_short and left > allowed and not self._closing:
                return await self.read(left)
            return snapshots
        late = self.source.blank()
        late.failure, late.duration_seconds = failure_of(TimeoutError()), seconds
        return [late]

    async def _read(self, seconds: float) -> list[Snapshot]:
        self.latest = await self.source.read(seconds)
        return self.latest

    async def close(self, patient: bool) -> None:
        self._closing = True
        if self._reading:
            if not patient:
                self._reading.cancel()
            await asyncio.wait([self._reading])
        await self.source.close()
