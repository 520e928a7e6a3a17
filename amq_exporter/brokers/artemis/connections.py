"""Acceptors: whether they run, and their limits. Artemis does not count refused clients."""

import contextlib
import json
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.busiest_client import note_busiest_client
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read, ReadAll
from amq_exporter.jolokia.values import count, flag
from amq_exporter.snapshot import Connector, Snapshot


class _Acceptor(NamedTuple):
    name: str
    port: str
    limit: int | None
    starts_by_itself: bool


@dataclass
class _Acceptors:
    read_at: float | None = None
    # By MBean.
    known: dict[str, _Acceptor] = field(default_factory=dict)
    seen_started: set[str] = field(default_factory=set)


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    acceptors, connectors = context.memory.recall(_Acceptors), {}
    with reads.optional("acceptors"):
        await _renew(context, reads, acceptors)
        beans = await reads.bulk(*(Read(mbean, ("Started",)) for mbean in acceptors.known))
        # A broker that is starting has had no client yet.
        has_served = bool(snapshot.broker and snapshot.broker.connections_opened)
        for (mbean, each), bean in zip(acceptors.known.items(), beans, strict=True):
            connector = connectors[each] = Connector(each.name, None, each.limit)
            if started := flag((bean or {}).get("Started")):
                acceptors.seen_started.add(mbean)
            is_due = mbean in acceptors.seen_started or (has_served and each.starts_by_itself)
            connector.stopped = not started if is_due and started is not None else None
    snapshot.connectors += connectors.values()
    with reads.optional("connection limits"):
        limited = [each for each in connectors if each.limit is not None]
        filters = (
            json.dumps({"field": "LOCAL_ADDRESS", "operation": "CONTAINS", "value": f":{a.port}"})
            for a in limited
        )
        pages = await reads.bulk(
            *(Exec(context.bean.mbean, "listConnections", [each, 1, 1]) for each in filters)
        )
        for each, page in zip(limited, pages, strict=True):
            # The filter also matches a longer port that starts with this one.
            alone = sum(other.port.startswith(each.port) for other in connectors) == 1
            connectors[each].connections = _count(page) if alone else None
    listing = Exec(context.bean.mbean, "listRemoteAddresses()")
    await note_busiest_client(context, reads, snapshot, listing, _host)


def _host(address: str) -> str:
    return address.rpartition("/")[2].rpartition(":")[0] or address


async def _renew(context: Context, reads: PacedReads, acceptors: _Acceptors) -> None:
    now = time.monotonic()
    if acceptors.read_at is None or now - acceptors.read_at >= context.settings.settings_max_age:
        [beans] = await reads.at_once(ReadAll(context.components("acceptors"), ("Parameters",)))
        acceptors.known = {}
        for mbean, bean in beans.items():
            if isinstance(given := bean.get("Parameters"), dict) and "port" in given:
                limit = str(given.get("connectionsAllowed"))
                acceptors.known[mbean] = _Acceptor(
                    objectname.key(mbean, "name"),
                    str(given["port"]),
                    int(limit) if limit.isdecimal() else None,
                    str(given.get("autoStart")).lower() != "false",
                )
        # A broker that is starting may have none yet.
        acceptors.read_at = now if beans and not reads.problem else None


def _count(page: object) -> int | None:
    with contextlib.suppress(ValueError, TypeError, KeyError):
        return count(json.loads(str(page))["count"])
    return None


COLLECTOR = Collector(
    "connections", "connections, their limits, and whether each connector runs", collect, "artemis"
)
