"""What one Artemis broker's collectors share: MBean names and the settings."""

from dataclasses import dataclass, field

from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.memory import Memory
from amq_exporter.settings import BrokerSettings

_INTERNAL_PREFIXES = (
    "$.artemis.internal.",
    "$sys.mqtt.",
    "$ACTIVEMQ_ARTEMIS_MIRROR",
    "ActiveMQ.Advisory.",
    "activemq.notifications",
    "activemq.management",
)


def is_internal(address: str) -> bool:
    return address.startswith(_INTERNAL_PREFIXES)


@dataclass
class Context:
    bean: BrokerBean
    settings: BrokerSettings
    # Whether the broker is one half of a primary and backup pair.
    paired: bool = False
    queue_mbeans: dict[str, str] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)

    def components(self, kind: str) -> str:
        return f"{self.bean.mbean},component={kind},name=*"

    @property
    def addresses(self) -> str:
        return f"{self.bean.mbean},component=addresses,address=*"

    def queues(self, pattern: str = "*") -> str:
        return f"{self.addresses},subcomponent=queues,routing-type=*,queue={pattern}"
