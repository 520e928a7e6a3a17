"""Acceptors that have `connectionsAllowed`. Artemis does not count the clients that it refuses."""

import contextlib
import json
import time
from dataclasses import dataclass, field

from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, ReadAll
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Connector, Snapshot


@dataclass
class _Acceptors:
    read_at: float | None = None
    # By name: the port, and the limit if there is one.
    known: dict[str, tuple[str, int | None]] = field(default_factory=dict)


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    with reads.optional("connection limits"):
        acceptors = await _acceptors(context, reads)
        limited = {name: pair for name, pair in acceptors.items() if pair[1] is not None}
        filters = (
            json.dumps({"field": "LOCAL_ADDRESS", "operation": "CONTAINS", "value": f":{port}"})
            for port, _ in limited.values()
        )
        pages = await reads.bulk(
            *(Exec(context.bean.mbean, "listConnections", [each, 1, 1]) for each in filters)
        )
        for (name, (port, limit)), page in zip(limited.items(), pages, strict=True):
            # The filter also matches a longer port that starts with this one.
            alone = sum(other.startswith(port) for other, _ in acceptors.values()) == 1
            snapshot.connectors.append(Connector(name, _count(page) if alone else None, limit))


async def _acceptors(context: Context, reads: PacedReads) -> dict[str, tuple[str, int | None]]:
    acceptors, now = context.memory.recall(_Acceptors), time.monotonic()
    if acceptors.read_at is None or now - acceptors.read_at >= context.settings.settings_max_age:
        [beans] = await reads.at_once(ReadAll(context.components("acceptors"), ("Parameters",)))
        acceptors.known = {}
        for mbean, bean in beans.items():
            if isinstance(given := bean.get("Parameters"), dict) and "port" in given:
                limit = str(given.get("connectionsAllowed"))
                acceptors.known[objectname.key(mbean, "name")] = (
                    str(given["port"]),
                    int(limit) if limit.isdecimal() else None,
                )
        acceptors.read_at = None if reads.problem else now
    return acceptors.known


def _count(page: object) -> int | None:
    with contextlib.suppress(ValueError, TypeError, KeyError):
        return count(json.loads(str(page))["count"])
    return None


COLLECTOR = Collector(
    "connections", "connections and their limits, by connector", collect, "artemis"
)
