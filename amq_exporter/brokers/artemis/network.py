"""Cluster connections, core bridges, and AMQP connections such as mirrors and federations."""

import contextlib
import json

from amq_exporter.brokers.artemis import queues as all_queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.reuse import NoLinks
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, Exec, Read, ReadAll, Search
from amq_exporter.jolokia.values import count, flag, text, total
from amq_exporter.snapshot import Link, LinkTraffic, Queue, Snapshot

_FORWARDING = "$.artemis.internal.sf."
_BRIDGE = ("Connected", "QueueName", "MessagesAcknowledged")
_DEPARTURES = ("MessagesAcknowledged", "MessagesExpired", "MessagesKilled")
_QUEUE = ("ConsumerCount", "MessageCount", "DeliveringCount", "MessagesAdded", *_DEPARTURES)
# The queue from which another broker's address federation takes this one's messages.
_FEDERATED = ("federated.", "federation.")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    for queue in snapshot.queues:
        if queue.routing_type == "multicast" and queue.name.startswith(_FEDERATED):
            queue.link = queue.name.split(".")[1]
    no_links = context.memory.recall(NoLinks)
    if context.memory.is_large and not context.mirrors and no_links.take():
        return
    clusters, connections, bridges, queues = await reads.at_once(
        Search(context.components("cluster-connections")),
        Search(context.components("broker-connections")),
        ReadAll(context.components("bridges"), _BRIDGE),
        ReadAll(context.queues(f'"{_FORWARDING}*"'), _QUEUE),
    )
    if reads.problem:
        return
    no_links.note(not (clusters or connections or bridges))
    # A cluster connection's Nodes keeps a dead peer. Its forwarding queue loses its consumer.
    forwarding = {objectname.key(mbean, "queue"): bean for mbean, bean in queues.items()}
    for mbean in clusters:
        name = objectname.key(mbean, "name")
        peers = {
            queue.rpartition(".")[2]: bean
            for queue, bean in forwarding.items()
            if queue.rpartition(".")[0] == _FORWARDING + name
        }
        if peers:
            _add_cluster(snapshot, name, peers)
        else:
            snapshot.links.append(await _cluster_without_queues(context, reads, mbean))
    for mbean, bridge in bridges.items():
        _add_bridge(snapshot, objectname.key(mbean, "name"), bridge)
    with reads.optional("mirrors and federations"):
        found = await reads.at_once(*(Read(name, ("Connected", "Started")) for name in connections))
        beans = {name: bean for name, bean in zip(connections, found, strict=True) if bean}
        _add_amqp_connections(context, snapshot, beans)


async def _cluster_without_queues(context: Context, reads: PacedReads, mbean: str) -> Link:
    """For a cluster that has never had a peer, or hides its forwarding queues (2.29 to 2.33)."""
    link = Link("cluster_connection", objectname.key(mbean, "name"), None, None)
    with reads.optional("cluster peers"):
        nodes = (await reads.one(Read(mbean, ("Nodes",))) or {}).get("Nodes")
        if nodes == {}:
            # A primary and its backup need a cluster connection although they never forward.
            link.up, link.peers = None if context.paired else False, 0
        elif isinstance(nodes, dict):
            topology = await reads.one(Exec(context.bean.mbean, "listNetworkTopology"))
            with contextlib.suppress(ValueError, TypeError, KeyError):
                link.peers = len(nodes.keys() & {node["nodeID"] for node in json.loads(topology)})
                link.up = link.peers > 0
    return link


def _add_amqp_connections(context: Context, snapshot: Snapshot, beans: Beans) -> None:
    states = {
        # A connection that has been stopped on purpose is not down.
        objectname.key(name, "name"): None
        if bean.get("Started") is False
        else flag(bean.get("Connected"))
        for name, bean in beans.items()
    }
    for name, queue in context.mirrors.items():
        queue.link, queue.is_queue = name, False
        snapshot.other_backlogs.append(queue)
        snapshot.link_traffic.append(
            LinkTraffic("broker_connection", name, name, queue.acknowledged, pending=queue.messages)
        )
    snapshot.links += [
        Link("broker_connection", name, up, None if up is None else int(up))
        for name, up in states.items()
    ]


def _add_cluster(snapshot: Snapshot, name: str, peers: dict[str, Attributes]) -> None:
    connected = sum(bool(count(queue.get("ConsumerCount"))) for queue in peers.values())
    stranded = any(q.get("MessageCount") and not q.get("ConsumerCount") for q in peers.values())
    snapshot.links.append(
        Link("cluster_connection", name, connected > 0 and not stranded, connected)
    )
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
    snapshot.other_backlogs += [
        Queue(
            f"{_FORWARDING}{name}.{peer}",
            messages=count(queue.get("MessageCount")),
            inflight=count(queue.get("DeliveringCount")),
            consumers=count(queue.get("ConsumerCount")),
            enqueued=count(queue.get("MessagesAdded")),
            dequeued=total(map(queue.get, _DEPARTURES)),
            acknowledged=count(queue.get("MessagesAcknowledged")),
            expired=count(queue.get("MessagesExpired")),
            link=name,
            is_queue=False,
        )
        for peer, queue in peers.items()
    ]


def _add_bridge(snapshot: Snapshot, name: str, bridge: Attributes) -> None:
    source = next((q for q in snapshot.queues if q.name == text(bridge.get("QueueName"))), None)
    up = flag(bridge.get("Connected"))
    if source:
        source.link = name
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
