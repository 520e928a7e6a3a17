"""Addresses, and paging as their queues' spill."""

import asyncio

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context, is_internal
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, ReadAll
from amq_exporter.jolokia.values import count, number
from amq_exporter.snapshot import Address, Queue, Snapshot

ATTRIBUTES = (
    "RoutingTypes",
    "AddressSize",
    "AddressLimitPercent",
    "Paging",
    "NumberOfPages",
    "NumberOfBytesPerPage",
    "RoutedMessageCount",
    "UnRoutedMessageCount",
    "Temporary",
)


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    sweep = await reads.sweep(ReadAll(context.addresses, ATTRIBUTES))
    if sweep.unread:
        reads.note(f"no time to read {len(sweep.unread):,} addresses; they come first next time")
    await record(context, snapshot, sweep.beans)


async def record(context: Context, snapshot: Snapshot, beans: Beans) -> None:
    found = await asyncio.to_thread(_addresses, beans)
    by_name = {address.name: address for address, _ in found}
    snapshot.addresses = list(by_name.values())
    if snapshot.broker and not snapshot.broker.memory.limit_bytes:
        for each in snapshot.addresses:  # 0 may then mean that it has no limit at all.
            each.limit_ratio = each.limit_ratio or None
    context.address_beans = {address.name: bean for address, bean in found}
    for queue in (*snapshot.queues, *context.temporary_queues):
        if address := by_name.get(queue.address or ""):
            _judge_spill(queue, address)


def _addresses(beans: Beans) -> list[tuple[Address, Attributes]]:
    found = []
    for mbean, bean in beans.items():
        name = objectname.key(mbean, "address")
        if not bean or not name or is_internal(name) or bean.get("Temporary") is True:
            continue
        address = Address(
            name,
            memory_bytes=count(bean.get("AddressSize")),
            limit_ratio=number(bean.get("AddressLimitPercent"), per=100),
            pages=count(bean.get("NumberOfPages")),
            routed=count(bean.get("RoutedMessageCount")),
            unrouted=count(bean.get("UnRoutedMessageCount")),
        )
        found.append((address, bean))
    return found


def _judge_spill(queue: Queue, address: Address) -> None:
    """Paging is also true of a full address that drops or rejects; only pages prove a spill."""
    if address.pages is None or queue.messages is None:
        return
    queue.spilling = address.pages > 0 and queue.messages > 0
    if not queue.spilling:
        queue.spilled_bytes = 0
    elif queue.stored_bytes is not None and address.memory_bytes is not None:
        queue.spilled_bytes = max(queue.stored_bytes - address.memory_bytes, 0)


COLLECTOR = Collector(
    "addresses",
    "addresses, and which queues spill; goes off with queues",
    collect,
    "artemis",
    needs=(queues.COLLECTOR,),
    applies=queues.COLLECTOR.is_on,
)
