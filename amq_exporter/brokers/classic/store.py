"""KahaDB's size, journal files and latency."""

import json
from typing import Any

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read
from amq_exporter.jolokia.values import number, total
from amq_exporter.snapshot import Snapshot, Store


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    stores = await reads.bulk(
        *(Read(name, ("Size", "Data", "Statistics")) for name in context.kahadb)
    )
    if not stores or not all(stores):
        return

    def statistic(timer: str, part: str) -> int | None:
        timers = (_embedded(store, "Statistics", dict).get(timer) for store in stores)
        return total(found.get(part) if isinstance(found, dict) else None for found in timers)

    snapshot.store = Store(
        size_bytes=total(store.get("Size") for store in stores),
        journal_files=total(len(_embedded(store, "Data", list)) or None for store in stores),
        reads=statistic("readTime", "count"),
        read_seconds=number(statistic("readTime", "totalTime"), per=1000),
        writes=statistic("writeTime", "count"),
        write_seconds=number(statistic("writeTime", "totalTime"), per=1000),
    )


def _embedded(store: Attributes, attribute: str, kind: type) -> Any:
    """These attributes are JSON inside a string."""
    try:
        value = json.loads(store[attribute])
    except (KeyError, TypeError, ValueError):
        return kind()
    return value if isinstance(value, kind) else kind()


COLLECTOR = Collector("store", "KahaDB size and latency", collect, "classic")
