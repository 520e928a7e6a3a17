"""ActiveMQ Classic."""

from functools import partial

from amq_exporter.brokers import counter_age
from amq_exporter.brokers.classic import (
    connections,
    cursors,
    dead_letters,
    durable,
    network,
    producers,
    store,
    topics,
    transactions,
)
from amq_exporter.brokers.classic.age import Age
from amq_exporter.brokers.classic.broker import read_broker
from amq_exporter.brokers.classic.consumers import Consumers
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.classic.queues import Queues
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.reader import Collector, Stage
from amq_exporter.jolokia.reads import Reads
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Broker


class ClassicReader:
    def __init__(
        self, bean: BrokerBean, settings: BrokerSettings, memory: Memory | None = None
    ) -> None:
        context = self._context = Context(bean, settings, memory=memory or Memory())
        self._collectors = [
            Collector("queues", Stage.DESTINATIONS, Queues(context).collect),
            Collector("topics", Stage.DESTINATIONS, partial(topics.collect, context)),
            Collector("temporary", Stage.DESTINATIONS, partial(topics.collect_temporary, context)),
            Collector("store", Stage.DESTINATIONS, partial(store.collect, context)),
            Collector("connections", Stage.DESTINATIONS, partial(connections.collect, context)),
            Collector("network", Stage.DESTINATIONS, partial(network.collect, context)),
            Collector("dead-letters", Stage.CLIENTS, partial(dead_letters.collect, context)),
            Collector("consumers", Stage.CLIENTS, Consumers(context).collect),
            Collector("durable", Stage.CLIENTS, partial(durable.collect, context)),
            Collector("producers", Stage.CLIENTS, partial(producers.collect, context)),
            Collector("cursors", Stage.INSPECTION, partial(cursors.collect, context)),
            Collector("transactions", Stage.INSPECTION, partial(transactions.collect, context)),
            Collector(
                "age", Stage.CLIENTS, lambda _, s: counter_age.collect(context.memory, settings, s)
            ),
            Collector("browse", Stage.INSPECTION, Age(context).collect),
        ]

    async def broker(self, reads: Reads) -> Broker:
        return await read_broker(self._context, reads)

    def collectors(self) -> list[Collector]:
        return self._collectors
