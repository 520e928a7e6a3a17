"""All that is remembered about one URL and the brokers behind it. A reload hands it on."""

import asyncio

from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.memory import Memory
from amq_exporter.jolokia.pacing import Pacing
from amq_exporter.scrape.heap_guard import HeapGuard
from amq_exporter.symptoms.judge import Judge


class EndpointMemory:
    def __init__(self) -> None:
        # After a reload, a scrape with the old settings may still be under way.
        self.in_use = asyncio.Lock()
        self.pacing = Pacing()
        self.heap = HeapGuard()
        self._brokers: dict[BrokerBean, Memory] = {}
        # By the broker's name, or by None if the JVM has only one.
        self.judges: dict[str | None, Judge] = {None: Judge()}

    def count_attempt(self) -> None:
        for memory in self._brokers.values():
            memory.attempts += 1

    def of_brokers(self, beans: list[BrokerBean]) -> list[Memory]:
        """Forgets the brokers that are no longer there."""
        self._brokers = {bean: self._brokers.get(bean) or Memory() for bean in beans}
        names = [None, *(bean.name for bean in beans if len(beans) > 1)]
        # A broker that is away for a while must not lose its alerts.
        names += [name for name, judge in self.judges.items() if judge.alerting]
        self.judges = {name: self.judges.get(name) or Judge() for name in names}
        return list(self._brokers.values())
