"""The series of jmx_exporter's example configuration, for dashboards that have yet to move.

They have a read of their own, since our metrics convert units and omit unreliable values.
"""

import re

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.snapshot import NamedMetric, Snapshot

_TOTALS = """
    Connections Enqueue Dequeue Message Consumer Producer MaxUncommittedExceeded
    Queues ManagedQueues TemporaryQueues Topics ManagedTopics TemporaryTopics
"""
_USAGES = "Memory Store Temp JobSchedulerStore"
_DESTINATION = """
    QueueSize InFlightCount ConsumerCount ProducerCount
    EnqueueCount DequeueCount DispatchCount ExpiredCount ForwardCount DuplicateFromStoreCount
    MemoryLimit MemoryPercentUsage MemoryUsageByteCount TempUsageLimit TempUsagePercentUsage
    AverageEnqueueTime MinEnqueueTime MaxEnqueueTime BlockedSends AverageBlockedTime
    TotalBlockedTime AverageMessageSize MinMessageSize MaxMessageSize StoreMessageSize
"""
_QUEUE = _DESTINATION + "CursorMemoryUsage CursorPercentUsage"


def _names(kind: str, attributes: str) -> dict[str, str]:
    return {
        attribute: f"activemq_{kind}_{re.sub('(?<=[a-z])(?=[A-Z])', '_', attribute).lower()}"
        for attribute in attributes.split()
    }


# For each kind of bean, each attribute's series.
NAMES = {
    "Broker": {
        "CurrentConnectionsCount": "activemq_connections",
        **{f"Total{part}Count": f"activemq_{part.lower()}_total" for part in _TOTALS.split()},
        **{f"{u}PercentUsage": f"activemq_{u.lower()}_usage_ratio" for u in _USAGES.split()},
    },
    "Queue": _names("queue", _QUEUE),
    "Topic": _names("topic", _DESTINATION),
}


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    own = await reads.one(Read(context.bean.mbean, tuple(NAMES["Broker"])))
    snapshot.compat_metrics += _metrics("Broker", [([], own or {})])
    for kind, destinations in (("Queue", snapshot.queues), ("Topic", snapshot.topics)):
        # jmx_exporter labels a destination with its name as the ObjectName has it.
        labels = {context.destinations(kind, n): n for n in (encode(d.name) for d in destinations)}
        every = ReadAll(context.destinations(kind), tuple(NAMES[kind]))
        beans = await reads.in_turn(every, list(labels))
        if late := len(labels) - len(beans):
            reads.note(f"no time to read {late:,} destinations; they come first next time")
        rows = [([labels[name]], bean) for name, bean in beans.items() if bean]
        snapshot.compat_metrics += _metrics(kind, rows)


def _metrics(kind: str, rows: list[tuple[list[str], Attributes]]) -> list[NamedMetric]:
    """Untyped, because OpenMetrics cannot have both activemq_connections and its _total typed."""
    return [
        NamedMetric(
            name,
            "untyped",
            f"{attribute}, under jmx_exporter's name.",
            [] if kind == "Broker" else ["destination"],
            [
                (labels, value * 0.01 if name.endswith("_ratio") else value)
                for labels, bean in rows
                if isinstance(value := bean.get(attribute), int | float)
            ],
        )
        for attribute, name in NAMES[kind].items()
    ]


COLLECTOR = Collector(
    "jmx-exporter",
    "jmx_exporter's series, with --compat.jmx-exporter",
    collect,
    "classic",
    subject=Subject.KEPT_DESTINATIONS,
    applies=lambda settings: settings.compat.jmx_exporter,
)
