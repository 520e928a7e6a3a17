"""Connections by connector. Only recent brokers have the attribute; all have the operation."""

import re

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Connector, Snapshot

_LIMIT = re.compile(r"[?&](?:transport\.)?maximumConnections=([0-9]{1,10})(?:&|$)")
_REFUSED = "MaxConnectionExceededCount"


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    bean = await reads.one(Read(context.bean.mbean, ("TransportConnectors",))) or {}
    addresses = bean.get("TransportConnectors")
    if not isinstance(addresses, dict):
        return
    prefix = context.mbean("connector=clientConnectors,connectorName=")
    mbeans = [prefix + encode(name) for name in addresses]
    answers = await reads.bulk(
        *(Exec(mbean, "connectionCount") for mbean in mbeans),
        *(Read(mbean, (_REFUSED,)) for mbean in mbeans),
    )
    for index, (name, address) in enumerate(addresses.items()):
        limit, refusals = _LIMIT.search(str(address)), answers[len(mbeans) + index] or {}
        snapshot.connectors.append(
            Connector(
                name,
                count(answers[index]),
                int(limit[1]) if limit else None,
                count(refusals.get(_REFUSED)),
            )
        )


COLLECTOR = Collector(
    "connections", "connections and their limits, by connector", collect, "classic"
)
