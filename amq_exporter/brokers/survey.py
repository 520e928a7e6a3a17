"""Reads one broker into a snapshot, a stage at a time, each collector failing alone."""

import asyncio

import structlog

from amq_exporter.brokers.artemis import ArtemisReader
from amq_exporter.brokers.classic import ClassicReader
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.failures import INTERNAL_ERROR, BrokerError, failure
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.reader import Collector, Reader, Stage
from amq_exporter.brokers.selection import Selection, alert_settings
from amq_exporter.brokers.verdicts import settle
from amq_exporter.jolokia.errors import ItemError, JolokiaError, Reason
from amq_exporter.jolokia.reads import Reads, Transport
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Failure, Snapshot

log = structlog.get_logger()

# No later stage builds on these, so one that hangs need not hold the others up.
_STAND_ALONE = frozenset(["jvm", "filesystem", "store", "connections", "temporary"])


def failure_of(error: Exception) -> Failure:
    if isinstance(error, JolokiaError | BrokerError):
        return failure(error.reason, error.detail)
    if isinstance(error, TimeoutError):
        return failure(Reason.TIMEOUT, "no answer before the scrape's deadline")
    log.debug("unexpected error", exc_info=error)
    return failure(INTERNAL_ERROR, f"unexpected {type(error).__name__}")


async def run_collector(
    collector: Collector, transport: Transport, snapshot: Snapshot, deadline: float
) -> None:
    reads = Reads(transport)
    try:
        async with asyncio.timeout_at(deadline):
            await collector.collect(reads, snapshot)
    except Exception as error:
        cause = failure_of(error)
        reads.problem = cause.detail
        # Without its queues a broker is as good as unwatched.
        if collector.name == "queues" and not isinstance(error, ItemError):
            snapshot.failure = cause
    snapshot.collectors[collector.name] = reads.problem


class Survey:
    def __init__(
        self,
        bean: BrokerBean,
        settings: BrokerSettings,
        transport: Transport,
        memory: Memory | None = None,
    ) -> None:
        self.memory = memory or Memory()
        self._bean = bean
        self._settings = settings
        self._transport = transport
        self._selection = Selection(settings)
        self._reader = self._new_reader()
        self._started_at: float | None = None

    def _new_reader(self) -> Reader:
        flavor = ClassicReader if self._bean.flavor == "classic" else ArtemisReader
        return flavor(self._bean, self._settings, self.memory)

    async def fill(self, snapshot: Snapshot, deadline: float, extra: list[Collector]) -> None:
        """`extra` collectors are about the process, so they run on a standby too."""
        try:
            async with asyncio.timeout_at(deadline):
                active = await self._read_broker(snapshot)
        except Exception as error:
            snapshot.failure = failure_of(error)
            return
        collectors = [*(self._reader.collectors() if active else []), *extra]
        collectors = [each for each in collectors if self._settings.collects(each.name)]
        async with asyncio.TaskGroup() as running:
            for stage in Stage:
                tasks = {
                    each.name: running.create_task(
                        run_collector(each, self._transport, snapshot, deadline)
                    )
                    for each in collectors
                    if each.stage is stage
                }
                await asyncio.gather(*(t for name, t in tasks.items() if name not in _STAND_ALONE))
                if stage is Stage.DESTINATIONS:
                    self._selection.mark_stuck(snapshot.queues)
                elif stage is Stage.CLIENTS and active:
                    self._selection.apply(snapshot)
        settle(snapshot)
        snapshot.alerts = alert_settings(self._settings, snapshot)

    async def _read_broker(self, snapshot: Snapshot) -> bool:
        reads = Reads(self._transport)
        asked_at = asyncio.get_running_loop().time()
        broker = await self._reader.broker(reads)
        if broker.uptime_seconds is not None:
            # It has restarted if it started after the latest moment that its last uptime allowed.
            earliest = asked_at - broker.uptime_seconds
            if self._started_at is not None and earliest > self._started_at + 1:
                self._reader = self._new_reader()
                broker = await self._reader.broker(reads)
            self._started_at = asyncio.get_running_loop().time() - (broker.uptime_seconds or 0)
            now = asyncio.get_running_loop().time()
            self.memory.note_start(earliest, now - (broker.uptime_seconds or 0))
        if not broker.active:
            self.memory.forget()
        snapshot.broker = broker
        # A standby's getters throw by design.
        snapshot.collectors["broker"] = reads.problem if broker.active else None
        return bool(broker.active)
