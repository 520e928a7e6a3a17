"""Addresses: paging as spill, what a full one does, and multicast ones as topics."""

import asyncio
import json
from typing import Any

from amq_exporter.brokers.artemis.context import Context, is_internal
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.reads import Attributes, Beans, Exec, Reads
from amq_exporter.jolokia.values import count, number, text, total
from amq_exporter.snapshot import Address, Queue, Snapshot, Topic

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
# A full global memory puts every address under pressure, so the largest come first.
_MOST_POLICY_LOOKUPS = 100


async def fill(
    context: Context, reads: Reads, snapshot: Snapshot, beans: Beans, queues: dict[str, list[Queue]]
) -> None:
    found, topics = await asyncio.to_thread(_addresses, beans, queues)
    snapshot.addresses = [address for address, _ in found]
    if context.settings.collects("topics"):
        snapshot.topics = topics

    memory_full = ((snapshot.broker and snapshot.broker.memory.ratio) or 0) >= 1
    pressed = sorted(
        (
            (address, bean)
            for address, bean in found
            if (address.pages or address.memory_bytes)
            and (bean.get("Paging") is True or (address.limit_ratio or 0) >= 1 or memory_full)
        ),
        key=lambda pair: -(pair[0].memory_bytes or 0),
    )[:_MOST_POLICY_LOOKUPS]
    answers = await reads.bulk(
        *(Exec(context.bean.mbean, "getAddressSettingsAsJSON", [a.name]) for a, _ in pressed)
    )
    for (address, bean), answer in zip(pressed, answers, strict=True):
        if (settings := _settings(answer)) is not None:
            address.full_policy = _full_policy(address, bean, settings, queues[address.name])


def _addresses(
    beans: Beans, queues: dict[str, list[Queue]]
) -> tuple[list[tuple[Address, Attributes]], list[Topic]]:
    found, topics = [], []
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
        for queue in queues[name]:
            _judge_spill(queue, address)
        if "MULTICAST" in str(bean.get("RoutingTypes")):
            topics.append(_topic(address, queues[name]))
    return found, topics


def _judge_spill(queue: Queue, address: Address) -> None:
    """Paging is also true of a full address that drops or rejects; only pages prove a spill."""
    if address.pages is None or queue.messages is None:
        return
    queue.spilling = address.pages > 0 and queue.messages > 0
    if not queue.spilling:
        queue.spilled_bytes = 0
    elif queue.stored_bytes is not None and address.memory_bytes is not None:
        queue.spilled_bytes = max(queue.stored_bytes - address.memory_bytes, 0)


def _topic(address: Address, queues: list[Queue]) -> Topic:
    subscriptions = [queue for queue in queues if queue.routing_type == "multicast"]
    return Topic(
        address.name,
        enqueued=total([address.routed, address.unrouted]),
        consumers=total(queue.consumers for queue in subscriptions),
        inflight=total(queue.inflight for queue in subscriptions),
        pending=total(queue.messages for queue in subscriptions),
        memory_bytes=address.memory_bytes,
        spilling=None if address.pages is None else any(q.spilling for q in subscriptions),
    )


def _settings(answer: object) -> dict[str, Any] | None:
    try:
        settings = json.loads(text(answer) or "")
    except ValueError:
        return None
    return settings if isinstance(settings, dict) else None


def _full_policy(
    address: Address, bean: Attributes, settings: dict[str, Any], queues: list[Queue]
) -> str | None:
    policy = settings.get("addressFullMessagePolicy", "PAGE")
    if policy == "PAGE":
        # No attribute says that a page limit has been reached.
        paged_bytes = (address.pages or 0) * (count(bean.get("NumberOfBytesPerPage")) or 0)
        messages = max((queue.messages or 0 for queue in queues), default=0)
        byte_limit = count(settings.get("pageLimitBytes"))
        message_limit = count(settings.get("pageLimitMessages"))
        reached = (byte_limit and paged_bytes > byte_limit) or (
            message_limit and address.pages and messages >= message_limit
        )
        policy = settings.get("pageFullMessagePolicy") if reached else None
    return policy.lower() if policy in ("DROP", "FAIL", "BLOCK") else None
