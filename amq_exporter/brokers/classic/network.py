"""Network connectors, and the bridge that each has to each peer while it is connected."""

from collections import defaultdict

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.reuse import NoLinks
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, Search
from amq_exporter.jolokia.values import text, total
from amq_exporter.snapshot import Link, LinkTraffic, Snapshot

_OUTGOING = "network_connector"
_ACCEPTED = "duplex"
_BRIDGE = ("RemoteBrokerName", "DequeueCounter", "ReceivedCounter")
_ERRORS = ("LocalExceptionCount", "RemoteExceptionCount")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    no_links = context.memory.recall(NoLinks)
    if context.memory.is_large and no_links.take():
        return
    names = await reads.one(Search(context.having("networkConnectorName=*")))
    no_links.note(not names)
    # Bridges also have a bean for each destination that they carry.
    names = [name for name in names if "destinationName=" not in name]
    bridge_names = [name for name in names if "networkBridge=" in name]
    connectors = [n for n in names if "connector=networkConnectors" in n and n not in bridge_names]
    requests = [Read(n, _BRIDGE) for n in bridge_names] + [Read(n, _ERRORS) for n in connectors]
    found = dict(zip((*bridge_names, *connectors), await reads.bulk(*requests), strict=True))
    bridges = {name: found[name] for name in bridge_names if found[name]}
    grouped: dict[tuple[str, str, str], list[Attributes]] = defaultdict(list)
    for mbean, bridge in bridges.items():
        if peer := text(bridge.get("RemoteBrokerName")):
            if objectname.key(mbean, "connector") == "networkConnectors":
                grouped[_OUTGOING, objectname.key(mbean, "networkConnectorName"), peer].append(
                    bridge
                )
            else:  # The accepting side numbers its connectors anew for each connection.
                grouped[_ACCEPTED, _ACCEPTED, peer].append(bridge)
    snapshot.link_traffic = [
        LinkTraffic(
            *key,
            forwarded=total(bridge.get("DequeueCounter") for bridge in group),
            received=total(bridge.get("ReceivedCounter") for bridge in group),
        )
        for key, group in grouped.items()
    ]
    if reads.problem:
        return
    for mbean in connectors:
        name = objectname.key(mbean, "networkConnectorName")
        peers = sum(len(group) for key, group in grouped.items() if key[:2] == (_OUTGOING, name))
        errors = total(map((found[mbean] or {}).get, _ERRORS))
        snapshot.links.append(Link(_OUTGOING, name, peers > 0, peers, errors))


COLLECTOR = Collector("network", "links to other brokers", collect, "classic")
