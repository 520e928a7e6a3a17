"""What one Classic broker's collectors share: MBean names and the settings."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.reads import Attributes
from amq_exporter.jolokia.values import count, flag, number
from amq_exporter.snapshot import Destination

ADVISORY_PREFIX = "ActiveMQ.Advisory."

_ENCODING = str.maketrans(
    {**dict.fromkeys(":,'\"", "_"), "?": "&qe;", "=": "&amp;", "*": "&ast;"},
)

DESTINATION_ATTRIBUTES = (
    "Name",
    "InFlightCount",
    "ConsumerCount",
    "ProducerCount",
    "EnqueueCount",
    "DispatchCount",
    "DequeueCount",
    "ExpiredCount",
    "ForwardCount",
    "MemoryUsageByteCount",
    "MemoryLimit",
    "StoreMessageSize",
    "ProducerFlowControl",
    "TotalBlockedTime",
    "MinMessageSize",
    "AverageMessageSize",
    "AverageEnqueueTime",
    "MaxEnqueueTime",
)
# With enableStatistics="false" these read 0 whatever the truth.
_STATISTICS = ("Count", "Size", "Time")
_NOT_STATISTICS = ("MemoryUsageByteCount", "StoreMessageSize")


def encode(name: str) -> str:
    """A name as Classic writes it in an ObjectName. Different names can give the same result."""
    return name.translate(_ENCODING)


def fill_destination(destination: Destination, bean: Attributes) -> None:
    get = bean.get
    destination.inflight = count(get("InFlightCount"))
    destination.consumers = count(get("ConsumerCount"))
    destination.producers = count(get("ProducerCount"))
    destination.enqueued = count(get("EnqueueCount"))
    destination.dispatched = count(get("DispatchCount"))
    destination.dequeued = count(get("DequeueCount"))
    destination.expired = count(get("ExpiredCount"))
    destination.forwarded = count(get("ForwardCount"))
    destination.memory_bytes = count(get("MemoryUsageByteCount"))
    destination.memory_limit_bytes = count(get("MemoryLimit")) or None
    destination.stored_bytes = count(get("StoreMessageSize"))
    destination.flow_control = flag(get("ProducerFlowControl"))
    destination.blocked_seconds = number(get("TotalBlockedTime"), per=1000)
    destination.smallest_message_bytes = count(get("MinMessageSize"))
    if (average := number(get("AverageMessageSize"))) is not None:
        destination.average_message_bytes = int(average)
    if destination.dispatched:
        destination.average_wait_seconds = number(get("AverageEnqueueTime"), per=1000)
        destination.longest_wait_seconds = number(get("MaxEnqueueTime"), per=1000)


@dataclass
class Context(BrokerContext):
    # The KahaDB instances' MBeans. Other stores may report every queue's stored size as 0.
    kahadb: tuple[str, ...] = ()
    persistent: bool = True
    statistics: bool = True
    has_scheduler: bool = False
    # Every topic's MBean, advisory ones included, if this scrape has listed them.
    topic_mbeans: list[str] | None = None

    def is_dlq(self, name: str) -> bool:
        return (
            name in self.memory.dlqs
            or self.settings.matcher[name].dlq
            or any(re.fullmatch(pattern, name) for pattern in self.declared.dlqs)
        )

    def suppresses(self, key: str) -> bool:
        """Whether the broker's file says that beans with this `key=value` are not registered."""
        return any(fnmatchcase(key, pattern) for pattern in self.declared.suppressed)

    def trusted(self, destination: Attributes) -> Attributes:
        if self.persistent and not self.kahadb and destination.get("StoreMessageSize") == 0:
            destination = destination | {"StoreMessageSize": None}
        if self.statistics:
            return destination
        return {
            name: value
            for name, value in destination.items()
            if name in _NOT_STATISTICS or not name.endswith(_STATISTICS)
        }

    def mbean(self, keys: str) -> str:
        return f"{self.bean.mbean},{keys}"

    def destinations(self, kind: str, pattern: str = "*") -> str:
        return self.mbean(f"destinationType={kind},destinationName={pattern}")

    def queue(self, name: str) -> str:
        return self.destinations("Queue", encode(name))

    def having(self, keys: str) -> str:
        """A pattern for beans with at least these keys.

        Every pattern makes the broker go through all its beans, but an open one like this takes a
        third of the time of one that lists every key.
        """
        return self.mbean(f"{keys},*")

    def consumers(self, kind: str, destination: str = "*") -> str:
        return self.having(
            f"destinationType={kind},destinationName={destination},endpoint=Consumer"
        )
