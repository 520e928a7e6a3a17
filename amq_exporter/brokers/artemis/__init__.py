"""ActiveMQ Artemis.

An address's MessageCount, NumberOfMessages and QueueCount are never read: they wait for a
broker-wide management lock.
"""

from functools import partial

from amq_exporter.brokers import counter_age
from amq_exporter.brokers.artemis import network, queues, subscriptions
from amq_exporter.brokers.artemis.age import Age
from amq_exporter.brokers.artemis.broker import read_broker
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.reader import Collector, Stage
from amq_exporter.jolokia.reads import Reads
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Broker


class ArtemisReader:
    def __init__(
        self, bean: BrokerBean, settings: BrokerSettings, memory: Memory | None = None
    ) -> None:
        context = self._context = Context(bean, settings, memory=memory or Memory())
        self._collectors = [
            Collector("queues", Stage.DESTINATIONS, partial(queues.collect, context)),
            Collector("durable", Stage.CLIENTS, subscriptions.collect),
            Collector("network", Stage.CLIENTS, partial(network.collect, context)),
            Collector("consumers", Stage.INSPECTION, partial(queues.collect_paused, context)),
            Collector(
                "age", Stage.CLIENTS, lambda _, s: counter_age.collect(context.memory, settings, s)
            ),
            Collector("browse", Stage.INSPECTION, Age(context).collect),
        ]

    async def broker(self, reads: Reads) -> Broker:
        return await read_broker(self._context, reads)

    def collectors(self) -> list[Collector]:
        return self._collectors
