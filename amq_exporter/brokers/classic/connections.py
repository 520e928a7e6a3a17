"""Connections by connector. Only recent brokers have the attribute; all have the operation."""

from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.reads import Exec, Reads, Search
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Connector, Snapshot


async def collect(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    names = await reads.one(Search(context.mbean("connector=clientConnectors,connectorName=*")))
    counts = await reads.bulk(*(Exec(name, "connectionCount") for name in names))
    snapshot.connectors = [
        Connector(objectname.key(name, "connectorName"), count(connections))
        for name, connections in zip(names, counts, strict=True)
    ]
