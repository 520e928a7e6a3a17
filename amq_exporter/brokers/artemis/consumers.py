"""Each consumer's own figures. Artemis has no MBean for a consumer, so they come from a list."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec
from amq_exporter.jolokia.values import text
from amq_exporter.snapshot import Consumer, Snapshot

_EVERY_ROW = json.dumps({"field": "", "operation": "", "value": ""})
# A generous size for one consumer's JSON, from which the size of a page is worked out.
_ROW_BYTES = 1000
# The broker sorts all its consumers for each page, so this bounds the work of one scrape.
_MOST_PAGES = 20
# A consumer that closes during the listing makes the broker throw, so the call is tried again.
_RETRIES = 4


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    if not snapshot.queues_read:
        return
    rows: list[Any] = []
    counted = _counted(context, snapshot)
    subscribers = [each for each in context.temporary_queues if each.routing_type == "multicast"]
    if counted or any(q.messages and q.consumers for q in (*snapshot.queues, *subscribers)):
        size = max(reads.most_bytes // 4 // _ROW_BYTES, 1)
        for number in range(1, _MOST_PAGES + 1):
            listing = Exec(
                context.bean.mbean, "listConsumers", [_EVERY_ROW, number, size], retries=_RETRIES
            )
            page = _page(await reads.one(listing))
            if page is None:
                reads.note("the broker gave no list of consumers")
                return
            rows += page.rows
            # A page can be short before the end: the broker skips consumers of closed sessions.
            if number * size >= page.total:
                break
        else:
            reads.note(f"the broker has more than {len(rows):,} consumers")
            return
    by_queue = defaultdict(list)
    for row in rows:
        by_queue[text(row.get("queue")) or ""].append(_consumer(row))
    for queue in snapshot.queues:
        if queue.name in by_queue:
            by_queue[queue.name] = _without_browsers(by_queue[queue.name], queue.consumers)
            queue.has_selector = any(consumer.selective for consumer in by_queue[queue.name])
    snapshot.known_consumers = dict(by_queue)
    snapshot.counted_consumers = {
        name: [consumer for queue in names for consumer in by_queue.get(queue, ())]
        for name, names in counted.items()
    }


def _counted(context: Context, snapshot: Snapshot) -> dict[str, set[str]]:
    """For each queue or topic that has min_consumers, the queues on which its consumers are."""
    found = defaultdict(set)
    for queue in (*snapshot.queues, *context.temporary_queues):
        topic = queue.address if queue.routing_type == "multicast" else None
        for name in (queue.name, topic) if queue.consumers else ():
            if name and context.settings.matcher.counts_consumers(name):
                found[name].add(queue.name)
    return found


class _Page(NamedTuple):
    rows: list[dict[str, Any]]
    total: int


def _page(answer: object) -> _Page | None:
    try:
        reply = json.loads(text(answer) or "")
        return _Page([dict(row) for row in reply["data"]], int(reply["count"]))
    except (KeyError, TypeError, ValueError):
        return None


def _without_browsers(listed: list[Consumer], stated: int | None) -> list[Consumer]:
    """Artemis lists browsers too, but counts neither them nor their deliveries."""
    if stated is None or len(listed) <= stated:
        return listed
    # A browser would pass for a consumer that is left idle, so all that could be one are dropped.
    return [consumer for consumer in listed if consumer.delivered != 0]


def _count(value: object) -> int | None:
    """Some releases write numbers as text, and those before 2.28 have none."""
    return int(str(value)) if str(value).isdecimal() else None


def _consumer(row: dict[str, Any]) -> Consumer:
    in_transit = _count(row.get("messagesInTransit"))
    acknowledged = _count(row.get("messagesAcknowledged"))
    uncommitted = _count(row.get("messagesAcknowledgedAwaitingCommit")) or 0
    return Consumer(
        key=f"{row.get('session')}/{row.get('id')}",
        client_id=text(row.get("clientID")) or "",
        held=(in_transit or 0) + uncommitted,
        # A rollback counts too, so a consumer that retries looks busy and not stuck.
        completed=None if acknowledged is None else acknowledged - uncommitted,
        selective=bool(text(row.get("filter"))),
        has_room=in_transit == 0,
        uncommitted=uncommitted,
        address=(text(row.get("remoteAddress")) or "").removeprefix("/") or None,
        delivered=_count(row.get("messagesDelivered")),
    )


COLLECTOR = Collector(
    "consumers",
    "each consumer's progress, while a queue with consumers holds messages or has min_consumers",
    collect,
    "artemis",
    needs=(queues.COLLECTOR,),
    budget=0.7,
)
