"""What one Classic broker's collectors share: MBean names and the settings."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.reads import Attributes
from amq_exporter.jolokia.values import count, flag, number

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


def destination_fields(bean: Attributes) -> dict[str, Any]:
    get = bean.get
    average = number(get("AverageMessageSize"))
    timed = bool(count(get("DispatchCount")))
    return {
        "inflight": count(get("InFlightCount")),
        "consumers": count(get("ConsumerCount")),
        "producers": count(get("ProducerCount")),
        "enqueued": count(get("EnqueueCount")),
        "dispatched": count(get("DispatchCount")),
        "dequeued": count(get("DequeueCount")),
        "expired": count(get("ExpiredCount")),
        "forwarded": count(get("ForwardCount")),
        "memory_bytes": count(get("MemoryUsageByteCount")),
        "memory_limit_bytes": count(get("MemoryLimit")) or None,
        "stored_bytes": count(get("StoreMessageSize")),
        "flow_control": flag(get("ProducerFlowControl")),
        "blocked_seconds": number(get("TotalBlockedTime"), per=1000),
        "smallest_message_bytes": count(get("MinMessageSize")),
        "average_message_bytes": None if average is None else int(average),
        "average_wait_seconds": number(get("AverageEnqueueTime"), per=1000) if timed else None,
        "longest_wait_seconds": number(get("MaxEnqueueTime"), per=1000) if timed else None,
    }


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
