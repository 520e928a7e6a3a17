"""How a collector is declared. Its flag, its place in the order and its docs follow from that."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.memory import Memory
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Declared, Flavor, Snapshot


@dataclass
class BrokerContext:
    """What a broker's collectors share during one scrape. Each flavour adds its MBean names."""

    bean: BrokerBean
    settings: BrokerSettings
    memory: Memory = field(default_factory=Memory, kw_only=True)
    declared: Declared = field(default_factory=Declared, kw_only=True)
    # The task that reads the JVM's and the directories' figures into a snapshot.
    process: asyncio.Task[Snapshot] | None = field(default=None, kw_only=True)
    # The plugin's figures by kind and name, once this scrape has read them.
    plugin_report: dict[tuple[str, str], Mapping[str, int]] | None = field(
        default=None, kw_only=True
    )

    def is_urgent(self, queue: str) -> bool:
        """Whether a queue is read at every scrape, even when there is no time for all."""
        matched = self.settings.matcher[queue]
        return matched.options.critical or matched.dlq


class Subject(Enum):
    """What a collector is about, which says when it runs."""

    # Once for each JVM, on a standby too, and whatever the state of the heap.
    PROCESS = auto()
    # An active broker, with all its destinations.
    BROKER = auto()
    # A closer look at some of the destinations that the filters and the cap have kept.
    KEPT_DESTINATIONS = auto()


@dataclass(frozen=True, eq=False)
class Collector:
    """Reads one part of a broker, into fields of the snapshot that no other collector writes."""

    # Names the flag and the `collector` label. The two flavours use one name for one purpose.
    name: str
    help: str
    # Takes the flavour's context.
    collect: Callable[[Any, PacedReads, Snapshot], Awaitable[None]]
    # None for both.
    flavor: Flavor | None = None
    # The collectors that must end first. This one still runs if they fail or are switched off.
    needs: tuple["Collector", ...] = ()
    # The broker counts as down if this gets nothing.
    essential: bool = False
    # The share of the remaining time that it may use, so that later collectors get some.
    budget: float = 1.0
    # False if its requests must not wait, and so never travel with those of others.
    shares_requests: bool = True
    # If True, its requests do not count against `max_requests`, and it must limit them itself.
    may_hang: bool = False
    subject: Subject = Subject.BROKER
    applies: Callable[[BrokerSettings], object] = lambda _: True

    def is_on(self, settings: BrokerSettings) -> bool:
        return settings.collects(self.name) and bool(self.applies(settings))


def switch(name: str, help_text: str) -> Collector:
    """A collector that reads nothing, and whose flag only switches a part of the history on."""

    async def collect(*_: object) -> None:
        pass

    return Collector(name, help_text, collect)
