"""What one Artemis broker's collectors share: MBean names, and what earlier ones found."""

from collections import defaultdict
from dataclasses import dataclass, field

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.reads import Attributes
from amq_exporter.snapshot import Queue, Snapshot

MIRROR_PREFIX = "$ACTIVEMQ_ARTEMIS_MIRROR_"
_INTERNAL_PREFIXES = (
    "$.artemis.internal.",
    "$sys.mqtt.",
    MIRROR_PREFIX.rstrip("_"),
    "ActiveMQ.Advisory.",
    "activemq.notifications",
    "activemq.management",
)
_ESCAPES = str.maketrans({"\n": "\\n", **{each: f"\\{each}" for each in '\\"*?'}})


def _quoted(value: str) -> str:
    return f'"{value.translate(_ESCAPES)}"'


def is_internal(address: str) -> bool:
    return address.startswith(_INTERNAL_PREFIXES)


@dataclass
class Context(BrokerContext):
    # Whether the broker is one half of a primary and backup pair.
    paired: bool = False
    queue_mbeans: dict[str, str] = field(default_factory=dict)
    temporary_queues: list[Queue] = field(default_factory=list)
    # The dead-letter address of each queue, where known. None if no queue is bound to it.
    dead_letter_addresses: dict[str, str | None] = field(default_factory=dict)
    # The addresses with a queue that there was no time to read.
    partly_read_addresses: set[str] = field(default_factory=set)
    address_beans: dict[str, Attributes] = field(default_factory=dict)
    replicates: bool = False
    # The queue that feeds each mirror, by the name of its connection.
    mirrors: dict[str, Queue] = field(default_factory=dict)

    def queues_by_address(self, snapshot: Snapshot) -> dict[str, list[Queue]]:
        grouped = defaultdict(list)
        for queue in (*snapshot.queues, *self.temporary_queues):
            grouped[queue.address or ""].append(queue)
        return grouped

    def components(self, kind: str) -> str:
        return f"{self.bean.mbean},component={kind},name=*"

    @property
    def addresses(self) -> str:
        return f"{self.bean.mbean},component=addresses,address=*"

    def address(self, name: str) -> str:
        return f"{self.bean.mbean},component=addresses,address={_quoted(name)}"

    def queue(self, address: str, routing_type: str, name: str) -> str:
        keys = f'subcomponent=queues,routing-type="{routing_type.lower()}",queue={_quoted(name)}'
        return f"{self.address(address)},{keys}"

    def queues(self, pattern: str = "*") -> str:
        return f"{self.addresses},subcomponent=queues,routing-type=*,queue={pattern}"
