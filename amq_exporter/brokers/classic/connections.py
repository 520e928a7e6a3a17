"""Connections by connector. Only recent brokers have the attribute; all have the operation."""

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Connector, Snapshot


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    bean = await reads.one(Read(context.bean.mbean, ("TransportConnectors",))) or {}
    names = bean.get("TransportConnectors")
    if not isinstance(names, dict):
        return
    connector = context.mbean("connector=clientConnectors,connectorName=")
    counts = await reads.bulk(
        *(Exec(connector + encode(name), "connectionCount") for name in names)
    )
    snapshot.connectors = [
        Connector(name, count(connections)) for name, connections in zip(names, counts, strict=True)
    ]


COLLECTOR = Collector("connections", "connections by connector", collect, "classic")
