"""Version 0.1's readers and stages, on top of today's collectors."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple, Protocol

from msgspec import structs

from amq_exporter.brokers import collector as declared
from amq_exporter.brokers.alert_settings import alert_settings
from amq_exporter.brokers.artemis import addresses, policies, topics
from amq_exporter.brokers.artemis.context import Context as ArtemisContext
from amq_exporter.brokers.browsed_age import BrowsedAges, Look
from amq_exporter.brokers.collector import BrokerContext, Subject
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.failures import failure_of
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.registry import COLLECTORS, ENTRANCES
from amq_exporter.brokers.verdicts import settle
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.pacing import Pacing
from amq_exporter.jolokia.reads import Beans, Transport
from amq_exporter.scrape.runner import CollectorRunner, chosen
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Broker, Period, Queue, Snapshot

__all__ = ["failure_of"]


class Stage(IntEnum):
    DESTINATIONS = 1
    CLIENTS = 2
    INSPECTION = 3


@dataclass(frozen=True)
class Collector:
    name: str
    stage: Stage
    collect: Callable[[PacedReads, Snapshot], Awaitable[None]]

    def declaration(self) -> declared.Collector:
        return declared.Collector(
            self.name,
            "",
            lambda _, reads, snapshot: self.collect(reads, snapshot),
            essential=self.name == "queues",
        )


class Reader(Protocol):
    async def broker(self, reads: PacedReads) -> Broker: ...

    def collectors(self) -> list[Collector]: ...


class _Reader:
    def __init__(self, bean: BrokerBean, settings: BrokerSettings) -> None:
        self._entrance = ENTRANCES[bean.flavor]
        self._context = self._entrance.context(bean, settings)

    async def broker(self, reads: PacedReads) -> Broker:
        old = self._context
        self._context = self._entrance.context(old.bean, old.settings, memory=old.memory)
        return await self._entrance.read_broker(self._context, reads)

    def collectors(self) -> list[Collector]:
        """Three stages cannot hold a longer chain, so one collector brings those that need it."""
        found = chosen(self._context, Subject.BROKER, Subject.KEPT_DESTINATIONS)
        chain = (addresses.COLLECTOR, topics.COLLECTOR, policies.COLLECTOR)
        with_queues = [each for each in found if each in chain]
        return [
            Collector(
                each.name, _stage(each), partial(self._run, [each, *with_queues * each.essential])
            )
            for each in found
            if each not in chain
        ]

    async def _run(
        self, collectors: list[declared.Collector], reads: PacedReads, snapshot: Snapshot
    ) -> None:
        for collector in collectors:
            closer_look = collector.subject is Subject.KEPT_DESTINATIONS
            if closer_look:
                collector.before_selection(self._context, snapshot)
            await collector.collect(self._context, reads, snapshot)
            if not closer_look:
                collector.before_selection(self._context, snapshot)
        settle(snapshot)


def _stage(collector: declared.Collector) -> Stage:
    if collector.subject is Subject.KEPT_DESTINATIONS:
        return Stage.INSPECTION
    return Stage.CLIENTS if collector.needs else Stage.DESTINATIONS


ClassicReader = ArtemisReader = _Reader


async def run_collector(
    collector: Collector, transport: Transport, snapshot: Snapshot, deadline: float
) -> None:
    unused: BrokerContext = None  # type: ignore[assignment]
    await CollectorRunner(transport, Pacing(), deadline).run(
        collector.declaration(), unused, snapshot
    )


class Survey:
    def __init__(self, bean: BrokerBean, settings: BrokerSettings, transport: Transport) -> None:
        self._new_context = partial(ENTRANCES[bean.flavor].context, bean, settings, memory=Memory())
        self._runner_until = partial(CollectorRunner, transport, Pacing())

    async def fill(self, snapshot: Snapshot, deadline: float, extra: list[Collector]) -> None:
        context, runner = self._new_context(), self._runner_until(deadline)
        context.memory.attempts += 1
        active = await runner.read_broker(context, snapshot)
        if not snapshot.failure:
            own = chosen(context, Subject.BROKER, Subject.KEPT_DESTINATIONS) if active else []
            others = [each.declaration() for each in extra if context.settings.collects(each.name)]
            await runner.run_all([*own, *others], context, snapshot)
            snapshot.alerts = alert_settings(context.settings, snapshot)


class Age:
    """Browses, under today's guards."""

    def __init__(self, context: BrokerContext) -> None:
        self._context = context

    async def collect(self, reads: PacedReads, snapshot: Snapshot) -> None:
        flavor, now = self._context.bean.flavor, time.monotonic()
        browse = next(each for each in COLLECTORS if (each.name, each.flavor) == ("browse", flavor))
        read = structs.replace(snapshot, queues_read=snapshot.queues_read or Period(now, now))
        browse.before_selection(self._context, read)
        await browse.collect(self._context, reads, read)
        settle(snapshot)


class Ages(BrowsedAges):
    async def fill(
        self, queues: list[Queue], affordable: Callable[[Queue], bool], look: Look
    ) -> None:
        try:
            await super().fill(queues, affordable, look)
        finally:
            settle(Snapshot("", 0, queues=queues))


def room_to_browse(queue: Queue, memory_ratio: float) -> bool:
    return bool(queue.cache_enabled) or memory_ratio < 0.9


async def fill_addresses(
    context: ArtemisContext,
    reads: PacedReads,
    snapshot: Snapshot,
    beans: Beans,
    queues: dict[str, list[Queue]],
) -> None:
    own = Snapshot("", 0, broker=snapshot.broker, queues_read=Period(0, 0))
    own.queues = [queue for bound in queues.values() for queue in bound]
    await addresses.record(context, own, beans)
    if context.settings.collects("topics"):
        await topics.collect(context, reads, own)
    snapshot.addresses, snapshot.topics = own.addresses, own.topics
    await policies.collect(context, reads, own)


class Backlog(NamedTuple):
    dequeued: int | None
    inflight: int
    # Dispatches on Classic, acknowledgement attempts on Artemis.
    attempts: int | None
    holding: bool

    @classmethod
    def of(cls, queue: Queue) -> "Backlog":
        attempts = queue.acknowledge_attempts if queue.dispatched is None else queue.dispatched
        holding = bool(queue.inflight or queue.prefetch_saturation)
        return cls(queue.dequeued, queue.inflight or 0, attempts, holding)
