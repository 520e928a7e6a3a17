"""Cluster connections and core bridges."""

from amq_exporter.brokers.artemis import queues as all_queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, ReadAll, Search
from amq_exporter.jolokia.values import count, flag, text
from amq_exporter.snapshot import Link, LinkTraffic, Snapshot

_FORWARDING = "$.artemis.internal.sf."
_BRIDGE = ("Connected", "QueueName", "MessagesAcknowledged")
_QUEUE = ("ConsumerCount", "MessageCount", "MessagesAcknowledged")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    clusters, bridges, queues = await reads.at_once(
        Search(context.components("cluster-connections")),
        ReadAll(context.components("bridges"), _BRIDGE),
        ReadAll(context.queues(f'"{_FORWARDING}*"'), _QUEUE),
    )
    if reads.problem:
        return
    # A cluster connection's Nodes keeps a dead peer. Its forwarding queue loses its consumer.
    forwarding = {objectname.key(mbean, "queue"): bean for mbean, bean in queues.items()}
    for mbean in clusters:
        name = objectname.key(mbean, "name")
        peers = {
            queue.rpartition(".")[2]: bean
            for queue, bean in forwarding.items()
            if queue.rpartition(".")[0] == _FORWARDING + name
        }
        _add_cluster(context, snapshot, name, peers)
    for mbean, bridge in bridges.items():
        _add_bridge(snapshot, objectname.key(mbean, "name"), bridge)


def _add_cluster(
    context: Context, snapshot: Snapshot, name: str, peers: dict[str, Attributes]
) -> None:
    connected = sum(bool(count(queue.get("ConsumerCount"))) for queue in peers.values())
    stranded = any(q.get("MessageCount") and not q.get("ConsumerCount") for q in peers.values())
    # A primary and its backup need a cluster connection although they never forward.
    up = None if context.paired and not peers else connected > 0 and not stranded
    snapshot.links.append(Link("cluster_connection", name, up, connected))
    snapshot.link_traffic += [
        LinkTraffic(
            "cluster_connection",
            name,
            peer,
            forwarded=count(queue.get("MessagesAcknowledged")),
            pending=count(queue.get("MessageCount")),
        )
        for peer, queue in peers.items()
    ]


def _add_bridge(snapshot: Snapshot, name: str, bridge: Attributes) -> None:
    source = next((q for q in snapshot.queues if q.name == text(bridge.get("QueueName"))), None)
    up = flag(bridge.get("Connected"))
    if up is None and source and source.consumers is not None:
        # Before 2.41: a bridge consumes from its queue only while it is connected.
        up = source.consumers > 0
    snapshot.links.append(Link("bridge", name, up, None if up is None else int(up)))
    forwarded = count(bridge.get("MessagesAcknowledged"))
    pending = source.messages if source else None
    snapshot.link_traffic.append(LinkTraffic("bridge", name, name, forwarded, pending=pending))


COLLECTOR = Collector(
    "network", "links to other brokers", collect, "artemis", needs=(all_queues.COLLECTOR,)
)
