"""Network connectors, and the bridge that each has to each peer while it is connected."""

from collections import defaultdict

from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.reads import Attributes, ReadAll, Reads, Search
from amq_exporter.jolokia.values import text, total
from amq_exporter.snapshot import Link, LinkTraffic, Snapshot

_OUTGOING = "network_connector"
_ACCEPTED = "duplex"
_BRIDGE = ("RemoteBrokerName", "DequeueCounter", "ReceivedCounter")


async def collect(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    connectors, bridges = await reads.bulk(
        Search(context.mbean("connector=networkConnectors,networkConnectorName=*")),
        ReadAll(context.mbean("connector=*,networkConnectorName=*,networkBridge=*"), _BRIDGE),
    )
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
        snapshot.links.append(Link(_OUTGOING, name, peers > 0, peers))
