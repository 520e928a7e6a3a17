"""Connections by connector. Only recent brokers have the attribute; all have the operation."""

import re

from amq_exporter.brokers.busiest_client import note_busiest_client
from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read, Search
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Connector, Snapshot

_LIMIT = re.compile(r"[?&](?:transport\.)?maximumConnections=([0-9]{1,10})(?:&|$)")
_ATTRIBUTES = ("MaxConnectionExceededCount", "Started", "AutoStart")


class _Started(set[str]):
    """The connectors that have been seen to run."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    bean = await reads.one(Read(context.bean.mbean, ("TransportConnectors",))) or {}
    addresses = bean.get("TransportConnectors")
    if not isinstance(addresses, dict) or not (broker := snapshot.broker):
        return
    prefix = context.mbean("connector=clientConnectors,connectorName=")
    mbeans = [prefix + encode(name) for name in addresses]
    answers = await reads.bulk(
        *(Exec(mbean, "connectionCount") for mbean in mbeans),
        *(Read(mbean, _ATTRIBUTES) for mbean in mbeans),
    )
    started = context.memory.recall(_Started)
    # A broker that is starting has had no client yet.
    has_served = bool(broker.connections_opened)
    for index, (name, address) in enumerate(addresses.items()):
        limit, own = _LIMIT.search(str(address)), answers[len(mbeans) + index] or {}
        connections, stopped = count(answers[index]), None
        if connections is not None and own.get("Started") is not False:
            stopped = False
            started.add(name)
        elif own.get("Started") is False:
            stopped = name in started or (has_served and own.get("AutoStart") is True) or None
        elif not reads.problem and not context.suppresses("connector=clientConnectors"):
            # When the store fails, the broker takes its connectors' MBeans away as it stops them.
            stopped = name in started or (has_served and not broker.connections) or None
        refused = count(own.get("MaxConnectionExceededCount"))
        snapshot.connectors.append(
            Connector(name, connections, int(limit[1]) if limit else None, refused, stopped)
        )
    search = Search(context.having("connectionViewType=remoteAddress"))
    await note_busiest_client(context, reads, snapshot, search, _host)


def _host(mbean: str) -> str:
    """From a name such as tcp_//192.0.2.7_50000."""
    address = objectname.key(mbean, "connectionName").rpartition("//")[2]
    return address.rpartition("_")[0].replace("_", ":") or address


COLLECTOR = Collector(
    "connections", "connections, their limits, and whether each connector runs", collect, "classic"
)
