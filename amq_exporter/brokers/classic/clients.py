"""One destination's consumers and producers, with the connection of each."""

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.clients import Client, Clients
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Destination, Queue

_OF_BOTH = ("DestinationName", "DestinationQueue", "ClientId", "UserName")
_OF_CONSUMERS = (*_OF_BOTH, "Active", "DispatchedQueueSize", "DequeueCounter")
# By the first part of a connector's scheme. The others, `auto` and `ws`, take several protocols.
_PROTOCOLS = {
    **dict.fromkeys(("tcp", "nio", "ssl", "vm", "http", "https"), "OPENWIRE"),
    **{name: name.upper() for name in ("amqp", "mqtt", "stomp")},
}


async def read(context: Context, reads: PacedReads, destination: Destination) -> Clients:
    is_queue = isinstance(destination, Queue)
    kind, name = "Queue" if is_queue else "Topic", encode(destination.name)
    own = f"destinationType={kind},destinationName={name}"
    consumers, producers, anonymous, connections, broker = await reads.bulk(
        ReadAll(context.consumers(kind, name), _OF_CONSUMERS),
        ReadAll(context.having(f"{own},endpoint=Producer"), (*_OF_BOTH, "SentCount")),
        # An anonymous producer's count covers every destination that it has sent to.
        ReadAll(context.having("endpoint=dynamicProducer"), _OF_BOTH),
        ReadAll(context.having("connectionViewType=clientId"), ("RemoteAddress",)),
        Read(context.bean.mbean, ("TransportConnectors",)),
    )
    protocols = _protocols(broker or {})
    by_client = {objectname.key(mbean, "connectionName"): mbean for mbean in connections}
    clients = Clients()
    for mbean, bean in (consumers | producers | anonymous).items():
        # Different names can be encoded alike, and an offline subscriber has a bean too.
        place = bean.get("DestinationName"), bean.get("DestinationQueue")
        if place != (destination.name, is_queue) or bean.get("Active") is False:
            continue
        client_id = text(bean.get("ClientId"))
        connection = by_client.get(encode(client_id or ""), "")
        address = text(connections.get(connection, {}).get("RemoteAddress")) or ""
        clients.listed[mbean] = Client(
            "consumer" if mbean in consumers else "producer",
            client_id,
            address.rpartition("//")[2] or None,
            text(bean.get("UserName")),
            protocols.get(objectname.key(connection, "connectorName")),
            count(bean.get("DispatchedQueueSize")),
            count(bean.get("DequeueCounter", bean.get("SentCount"))),
        )
    if clients.listed and not any(client.user for client in clients.listed.values()):
        clients.notes.append('Classic shows users only with populateUserNameInMBeans="true".')
    if (destination.consumers or 0) > len(consumers):
        clients.notes.append("A consumer with a wildcard, or with no MBean, is not listed.")
    return clients


def _protocols(broker: Attributes) -> dict[str, str | None]:
    """By the connector's name, as an ObjectName has it."""
    connectors = broker.get("TransportConnectors")
    return {
        encode(name): _PROTOCOLS.get(str(address).partition(":")[0].partition("+")[0])
        for name, address in (connectors.items() if isinstance(connectors, dict) else ())
    }
